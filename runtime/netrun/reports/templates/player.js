// The slider, the play button and the growing output. `stages` draw the network.
const byId = id => document.getElementById(id);
const slider = byId("step");
let scene, timer = null;

function show(step) {
  slider.value = step;
  byId("moment").textContent = scene.moments[step];
  byId("output").replaceChildren(...scene.events.filter(event => event.step <= step).map((event, position) => {
    const sound = document.createElement("span");
    sound.textContent = event.text;
    sound.className = scene.slip?.position === position ? "wrong" : "";
    return sound;
  }));
  stages.forEach(stage => stage.show(scene, step));
}

function stop() {
  clearInterval(timer);
  timer = null;
  byId("play").textContent = "Play";
}

function choose(index) {
  stop();
  scene = scenes[index];
  slider.max = scene.moments.length - 1;
  byId("intended").textContent = scene.intended ? `(intended: ${scene.intended})` : "";
  byId("slip").hidden = !scene.slip;
  if (scene.slip) byId("slip").firstChild.textContent = pools.explain(scene);
  stages.forEach(stage => stage.build(scene, () => show(+slider.value)));
  show(Math.min(scene.slip?.step ?? scene.events[0]?.step ?? 0, slider.max));
}

byId("play").onclick = () => {
  if (timer) return stop();
  if (+slider.value >= +slider.max) show(0);
  byId("play").textContent = "Pause";
  timer = setInterval(() => (+slider.value >= +slider.max ? stop() : show(+slider.value + 1)), scene.nodes.length ? 120 : 700);
};
slider.oninput = () => show(+slider.value);
byId("slip").lastChild.onclick = () => show(Math.min(scene.slip.step, slider.max));
byId("scene").append(...scenes.map((each, index) => new Option(each.title, index)));
byId("scene").onchange = event => choose(event.target.value);
choose(0);
