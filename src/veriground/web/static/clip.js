// A clip on the Ask page: a timeline for each phrase, and its boxes as the clip plays.
import { $, api, box, clock, handler, make, replaceMarks, setStage, showBlob, upload } from "./common.js";
import { resending } from "./remote.js";
import { verdictLine } from "./verdicts.js";

const stage = $("ask-stage");
const UNPLAYABLE = "This browser cannot play the clip, so single frames are shown. It is searched all the same.";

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

/** What the answer does not cover, if anything. */
function shortfall({ searched: [, end], error }, length) {
  const part = `Only the first ${clock(end)} of ${clock(length)}`;
  if (end < length - 1) return error ? `${part} could be read (${error}).` : `${part} was searched.`;
  return error && `Part of the clip could not be read (${error}).`;
}

function intervalsTable({ intervals }) {
  const lines = [["start", "end"], ...intervals].map((cells) => `${cells.join(",")}\n`);
  return new Blob(lines, { type: "text/csv" });
}

/** A subject, as ask.js describes it, from a record with a `file`. */
export async function openClip(record) {
  const send = () => upload("clips", "clip", record.file);
  record.remote ??= await send();
  const withClip = resending(record, send);
  const frameAt = (at) => withClip((id) => api(`clips/${id}/frame?time=${at.toFixed(2)}`));
  const still = showBlob(make("img", { alt: "A frame of the clip" }), await frameAt(0));
  await still.decode();
  const video = make("video", { controls: true, muted: true, playsInline: true });
  let [chosen, time, length] = [null, 0, record.remote.duration];
  const showing = () => (chosen?.segments ?? []).filter((each) => each.start <= time && time < each.end);
  const share = (seconds) => `${(seconds / length) * 100}%`;

  function draw() {
    replaceMarks(stage, ...showing().map((each) => box(boxAt(each.track, time), chosen, each.score.toFixed(2))));
    for (const bar of $("answers").querySelectorAll(".timeline")) {
      Object.assign(bar, { ariaValueNow: time.toFixed(1), ariaValueText: clock(time) }).lastChild.style.left = share(time);
    }
  }

  function follow() {
    if (!video.isConnected) return;
    time = video.currentTime;
    draw();
    if (!video.paused) requestAnimationFrame(follow);
  }

  /** Where the browser cannot play the clip, the server's frames stand in. */
  async function seek(to) {
    const wanted = (time = Math.min(Math.max(to, 0), (chosen?.error ? chosen.searched[1] : length) - 0.05));
    draw();
    if (video.isConnected) video.currentTime = time;
    else await frameAt(time).then((frame) => wanted === time && showBlob(still, frame));
  }
  const goTo = (to) => handler(() => seek(to))();

  function timeline(row) {
    const bar = make("div", { className: "timeline", tabIndex: 0, role: "slider", ariaValueMax: length, ariaLabel: `Timeline of ${row.phrase}` });
    const span = (className, start, end) => {
      Object.assign(bar.appendChild(make("div", { className })).style, { left: share(start), width: share(end - start) });
    };
    for (const interval of row.intervals) span("true", ...interval);
    if (row.searched[1] < length - 1) span("unread", row.searched[1], length);
    span("now", time, time);
    bar.onclick = (event) => goTo((event.offsetX / bar.clientWidth) * length);
    bar.onkeydown = ({ key }) => /^Arrow(Left|Right)$/.test(key) && goTo(time + (key === "ArrowLeft" ? -1 : 1));
    return bar;
  }

  function view({ answer: row }) {
    length ??= row.searched[1];
    const toMiddle = ([start, end]) => goTo((start + end) / 2);
    const jump = (interval) => make("button", { onclick: () => toMiddle(interval) }, interval.map(clock).join(" to "));
    const missing = shortfall(row, length);
    const content = [
      verdictLine(row),
      make("p", { className: "phrase" }, ...marked(row)),
      make("p", { className: "quiet" }, row.reason),
      missing && make("p", { className: "warning" }, missing),
      timeline(row),
      row.intervals.length && make("div", { className: "choices" }, ...row.intervals.map(jump)),
    ];
    const show = () => {
      chosen = row;
      if (row.segments.length && !showing().length) toMiddle([row.segments[0].start, row.segments[0].end]);
      else draw();
    };
    return { content, draw: show };
  }

  function cannotPlay() {
    video.replaceWith(still);
    $("ask-notice").textContent = UNPLAYABLE;
    if (time) goTo(time);
  }
  video.onerror = cannotPlay;
  video.onplay = video.onseeked = follow;
  video.onloadedmetadata = () => {
    if (!video.videoWidth) return cannotPlay();
    still.replaceWith(video);
    video.currentTime = time;
  };

  return {
    hint: "Click a timeline to go there.",
    show() {
      setStage(stage, { width: still.naturalWidth, height: still.naturalHeight }, still);
      video.src = URL.createObjectURL(record.file);
    },
    close() {
      video.onerror = video.onloadedmetadata = null;
      URL.revokeObjectURL(video.src);
    },
    async ask({ phrase }, { signal, say }) {
      const report = ({ reached }) => timer && say(`Watching… ${clock(reached)} of ${clock(length ?? reached)}`);
      let timer = setInterval(() => $("login").open || api(`clips/${record.remote.id}/progress`).then(report, () => {}), 700);
      return withClip((id) => api(`clips/${id}/find`, { body: { phrase }, signal })).finally(() => (timer = clearInterval(timer)));
    },
    view,
    files: ({ answer: { is_statement, ...row } }) => ({ JSON: () => row, Intervals: () => intervalsTable(row) }),
  };
}
