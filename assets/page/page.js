const slides = document.querySelectorAll("figure");
const [timeline, play, counter] = ["timeline", "play", "counter"].map((id) => document.getElementById(id));
let timer = null;
timeline.max = slides.length - 1;

function show(wanted) {
  timeline.value = wanted;
  const slide = slides[timeline.value];
  for (const each of slides) each.hidden = each !== slide;
  counter.textContent = slide.dataset.counter;
  document.querySelector("li.current")?.classList.remove("current");
  const source = Number(slide.dataset.line.split("-")[1]);
  document.querySelectorAll("section").forEach((file, index) => (file.hidden = index !== source));
  const line = document.getElementById(slide.dataset.line);
  if (!line) return;
  line.classList.add("current");
  const panel = document.querySelector("aside");
  panel.scrollTop = line.offsetTop - panel.clientHeight / 2;
}

const atEnd = () => timeline.valueAsNumber === slides.length - 1;

function pause() {
  clearInterval(timer);
  timer = null;
  play.textContent = "Play";
}

function move(steps) {
  pause();
  show(timeline.valueAsNumber + steps);
}

play.onclick = () => {
  if (timer) return pause();
  if (atEnd()) show(0);
  play.textContent = "Pause";
  timer = setInterval(() => (atEnd() ? pause() : show(timeline.valueAsNumber + 1)), 1500);
};
document.getElementById("back").onclick = () => move(-1);
document.getElementById("step").onclick = () => move(1);
timeline.oninput = () => move(0);
document.onkeydown = (event) => {
  const steps = { ArrowRight: 1, PageDown: 1, ArrowLeft: -1, PageUp: -1, Home: -slides.length, End: slides.length };
  if (event.altKey || !(event.key in steps)) return;
  event.preventDefault();
  move(steps[event.key]);
};
show(0);
