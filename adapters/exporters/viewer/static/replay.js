/** The slider, and playing the session call by call. */
class Replay {
  /** @param {View} view */
  constructor(view) {
    this.view = view;
    this.slider = one(view.root, "footer input", HTMLInputElement);
    this.timer = 0;
    this.slider.addEventListener("input", () => {
      this.pause();
      this.goTo(this.slider.valueAsNumber);
    });
  }

  /** @param {number} index */
  goTo(index) {
    const { view } = this;
    const { camera, model } = view;
    view.choices.call = index < model.facts.calls.length - 1 ? Math.max(0, index) : null;
    view.refresh();
    const { added, confirmed } = model.facts.calls[view.call];
    const newest = model.byKey.get((added ?? confirmed)?.[0] ?? "");
    if (newest && camera.at.scale > camera.fittingScale()) view.reveal(newest);
  }

  play() {
    const { view } = this;
    if (view.choices.call === null) this.goTo(0);
    this.timer = setInterval(() => {
      this.goTo(view.call + 1);
      if (view.choices.call === null) this.pause();
    }, Math.max(120, Math.min(800, 30_000 / view.model.facts.calls.length)));
    showPressed(view.root, "play", true);
  }

  pause() {
    clearInterval(this.timer);
    this.timer = 0;
    showPressed(this.view.root, "play", false);
  }

  show() {
    const { root, model, call } = this.view;
    const { calls } = model.facts;
    const { added = [], tool, agent, time, at } = calls[call];
    const ids = added.slice(0, 3).map((key) => model.byKey.get(key)?.id);
    const caption = [`${call + 1}/${calls.length}`, [tool, ...ids].join(" ").trim(), agent];
    // Code is judged in one checkout, as it is now, so that entry has no record of its own.
    caption.push(...(tool === "check_code" ? ["the code as last seen"] : [localTime(time), `position ${at}`]));
    const words = caption.filter(Boolean).join(" · ");
    this.slider.max = String(calls.length - 1);
    this.slider.valueAsNumber = call;
    this.slider.ariaValueText = words;
    setText(root, "footer .caption", words);
    for (const part of all(root, "[data-do=play], .track", HTMLElement)) part.hidden = calls.length < 2;
  }
}
