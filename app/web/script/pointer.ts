import { modifiersOf, type SendInput } from "./input.ts";

const pixelsForANotch = 100;
const linesForANotch = 3;
/** How much a notch of the wheel zooms a picture, as in ui/widgets/camera_input.cpp. */
const zoomForANotch = 1.45;
const millisecondsOfDoubleClick = 350;
const nowhere = { type: "move", x: -1e6, y: -1e6 } as const;

/** Passes on the mouse, a pen and fingers. Two fingers that pinch turn the wheel. */
export function listenToPointer(canvas: HTMLCanvasElement, send: SendInput): void {
  const pressed = new Map<number, PointerEvent>();
  let latestPress: PointerEvent | undefined;
  let isPinching = false;

  const sendMove = (event: MouseEvent): void =>
    send({ type: "move", x: event.clientX, y: event.clientY, ...modifiersOf(event) });
  const sendButton = (event: PointerEvent, isDown: boolean, isDouble = false): void =>
    send({ type: "button", isDown, isDouble, isTouch: event.pointerType === "touch", ...modifiersOf(event) });
  const distance = (a: PointerEvent, b: PointerEvent): number =>
    Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY);

  canvas.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    canvas.setPointerCapture(event.pointerId);
    pressed.set(event.pointerId, event);
    if (pressed.size > 1) {
      send({ type: "button", isDown: false, isTouch: true, isCancelled: true });
      isPinching = true;
      return;
    }

    const isDouble =
      latestPress !== undefined &&
      event.timeStamp - latestPress.timeStamp < millisecondsOfDoubleClick &&
      distance(event, latestPress) < 6;
    latestPress = isDouble ? undefined : event;
    sendMove(event);
    sendButton(event, true, isDouble);
  });

  canvas.addEventListener("pointermove", (event) => {
    if (!isPinching) return sendMove(event);
    const before = pressed.get(event.pointerId);
    const other = [...pressed.values()].find((each) => each.pointerId !== event.pointerId);
    if (before === undefined || other === undefined) return;

    pressed.set(event.pointerId, event);
    send({ type: "move", x: (event.clientX + other.clientX) / 2, y: (event.clientY + other.clientY) / 2 });
    const stretch = Math.max(distance(event, other), 1) / Math.max(distance(before, other), 1);
    send({ type: "wheel", notches: Math.log(stretch) / Math.log(zoomForANotch) });
  });

  const release = (event: PointerEvent): void => {
    if (!pressed.delete(event.pointerId)) return;
    if (!isPinching) sendButton(event, false);
    isPinching = isPinching && pressed.size > 0;
    if (event.pointerType === "touch") send(nowhere);
  };
  canvas.addEventListener("pointerup", release);
  canvas.addEventListener("pointercancel", release);
  canvas.addEventListener("pointerleave", () => pressed.size === 0 && send(nowhere));

  const turnWheel = (event: WheelEvent): void => {
    // With Ctrl, the wheel zooms the whole page.
    if (event.ctrlKey || event.metaKey) return;
    // In a notebook or another page, it scrolls that until the user has clicked into this one.
    if (window !== top && !document.hasFocus()) return;
    event.preventDefault();
    sendMove(event);
    const perNotch = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? pixelsForANotch : linesForANotch;
    send({
      type: "wheel",
      notches: -(event.deltaY || (event.shiftKey ? event.deltaX : 0)) / perNotch,
      ...modifiersOf(event),
    });
  };
  if (window !== top)
    for (const each of [document.documentElement, document.body]) each.style.overscrollBehavior = "auto";
  canvas.addEventListener("wheel", turnWheel, { passive: false });
}
