// A section whose heading matches comes before a page that only has the words somewhere.
if (window.Scorer) {
  window.Scorer.score = ([, , anchor, , score]) => (anchor ? 2 * score : score);
}
