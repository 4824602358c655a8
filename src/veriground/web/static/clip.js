// A clip on the Ask page: a timeline for each phrase, and its boxes as the clip plays.
import { $, api, box, clock, make, replaceMarks, setStage, showError, upload, verdictLine } from "./common.js";

const stage = $("ask-stage");

function boxAt(track, time) {
  const next = track.findIndex((point) => point.time > time);
  if (next <= 0) return track.at(next).box;
  const [a, b] = [track[next - 1], track[next]];
  return a.box.map((side, n) => side + ((b.box[n] - side) * (time - a.time)) / (b.time - a.time));
}

function marked(row) {
  const pieces = row.phrase.split(/([\p{L}\p{N}'-]+)/u);
  const within = (words, piece) => words.some((each) => each.split(" ").includes(piece));
  return pieces.map((piece) => {
    const state = within(row.failed, piece) ? "false" : within(row.unchecked, piece) && "unchecked";
    return state ? make("span", { className: `word ${state}` }, piece) : piece;
  });
}

export async function openClip(file) {
  const clip = await upload("clips", "clip", file);
  const still = make("img", { src: `/v1/clips/${clip.id}/frame`, alt: "A frame of the clip" });
  await still.decode();
  const video = make("video", { controls: true, muted: true, playsInline: true });
  let [chosen, time, length] = [null, 0, clip.duration];

  function draw() {
    const now = (chosen?.segments ?? []).filter((each) => each.start <= time && time < each.end);
    replaceMarks(stage, ...now.map((each) => box(boxAt(each.track, time), chosen, each.score.toFixed(2))));
    for (const line of $("timelines").querySelectorAll(".now")) line.style.left = `${(time / length) * 100}%`;
  }

  function follow() {
    time = video.currentTime;
    if (video.isConnected) draw();
    if (!video.paused && video.isConnected) requestAnimationFrame(follow);
  }

  function seek(to) {
    time = Math.min(Math.max(to, 0), length - 0.05);
    if (video.isConnected) video.currentTime = time;
    else still.src = `/v1/clips/${clip.id}/frame?time=${time.toFixed(2)}`;
    draw();
  }

  function timeline(row, choose) {
    const bar = make("div", { className: "timeline", tabIndex: 0, ariaLabel: `Timeline of ${row.phrase}` });
    for (const [start, end] of row.intervals) {
      const span = bar.appendChild(make("div"));
      Object.assign(span.style, { left: `${(start / length) * 100}%`, width: `${((end - start) / length) * 100}%` });
    }
    bar.append(make("div", { className: "now" }));
    bar.onclick = (event) => (choose(), seek((event.offsetX / bar.clientWidth) * length));
    bar.onkeydown = (event) => seek(time + ({ ArrowLeft: -1, ArrowRight: 1 }[event.key] ?? 0));
    return make("div", {}, make("p", { className: "quiet" }, row.phrase), bar);
  }

  // Where the browser cannot play the clip, the server's frames stand in.
  video.onloadedmetadata = () => video.videoWidth && still.replaceWith(video);
  video.onerror = () => video.replaceWith(still);
  video.onplay = video.onseeked = follow;

  return {
    hint: "Click a timeline to go there.",
    close: () => URL.revokeObjectURL(video.src),
    show() {
      setStage(stage, { width: still.naturalWidth, height: still.naturalHeight }, still);
      video.src = URL.createObjectURL(file);
    },
    async ask(phrase, choose, say) {
      const report = ({ reached }) => timer && say(`Watching… ${clock(reached)} of ${clock(length ?? reached)}`);
      let timer = setInterval(() => api(`clips/${clip.id}/progress`).then(report, () => {}), 700);
      const row = await api(`clips/${clip.id}/find`, { body: { phrase } }).finally(() => (timer = clearInterval(timer)));
      length ??= row.searched[1];
      if (row.error) showError(row.error);
      const jump = ([start, end]) => make("button", { onclick: () => seek((start + end) / 2) }, `${clock(start)} to ${clock(end)}`);
      const rest = row.searched[1] < length - 1 && !row.error ? ` Only up to ${clock(row.searched[1])} was searched.` : "";
      const content = [
        verdictLine(row),
        make("p", { className: "phrase" }, ...marked(row)),
        make("p", { className: "quiet" }, row.reason + rest),
        row.intervals.length && make("div", { className: "choices" }, ...row.intervals.map(jump)),
      ];
      const added = () => {
        $("timelines").prepend(timeline(row, choose));
        if (row.intervals.length) seek((row.intervals[0][0] + row.intervals[0][1]) / 2);
      };
      return { content, added, draw: () => ((chosen = row), draw()) };
    },
  };
}
