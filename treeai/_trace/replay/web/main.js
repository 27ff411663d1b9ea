// The replay page: the recording inside this file, on a screen.

import { followAddress } from "./address.js";
import { el } from "./dom.js";
import { Run } from "./run.js";
import { Screen } from "./screen.js";
import { View } from "./view.js";

async function unpack(block) {
  const text = atob(block.textContent);
  const bytes = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
  return new Response(new Response(bytes).body.pipeThrough(new DecompressionStream("deflate"))).json();
}

try {
  const { about, summaries } = await unpack(document.querySelector("script.index"));
  const chunks = document.querySelectorAll("script.chunk");
  const run = new Run(about);
  for (const [index, summary] of summaries.entries()) run.add(summary, () => unpack(chunks[index]));
  const view = new View();
  await followAddress(run, view);
  document.title = `${run.title} · treeai replay`;
  const screen = new Screen(document.body, run, view, { brand: "treeai replay" });
  if (!run.complete) screen.notify("This recording was cut short");
} catch (error) {
  document.body.append(el("p#notice", `This replay cannot be shown: ${error.message}`));
  reportError(error);
}
