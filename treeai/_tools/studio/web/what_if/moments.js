// Finding a time in the run on the screen, which may have yet to come that far.

const SLACK = 1e-6; // seconds: a run's times are rounded

export const next = (session, type) =>
  new Promise((resolve) => session.addEventListener(type, resolve, { once: true }));

/** The frame at a time, or null if the run does not have it. */
export function frameOf(run, time) {
  const isKept = time >= run.timeOf(run.first) - SLACK && time <= run.timeOf(run.last) + SLACK;
  return isKept ? run.frameAt(time + SLACK) : null;
}

/** Pause, and show a time. The scenario is played on, or again, as far as that needs. */
export async function goTo(session, time) {
  if (session.run && time < session.run.timeOf(session.run.first) - SLACK) {
    const started = next(session, "run");
    await session.tell("scenario.play_again");
    await started;
  }
  await session.tell("scenario.play_to", { time });
  const hasCome = () => session.run?.timeOf(session.run.last) >= time - SLACK || session.state.ended;
  while (!hasCome() || session.state.replaying) await Promise.race([next(session, "frames"), next(session, "state")]);
  session.view.goTo(session.run.frameAt(time + SLACK));
}
