export interface Modifiers {
  shift?: boolean;
  control?: boolean;
  alt?: boolean;
}

/** An InputQueue::Event. */
export type InputEvent = Modifiers &
  (
    | { type: "move"; x: number; y: number }
    | { type: "button"; isDown: boolean; isDouble?: boolean; isTouch?: boolean; isCancelled?: boolean }
    | { type: "wheel"; notches: number }
    | { type: "key"; key: string; typed: string; repeats?: boolean }
  );

export type SendInput = (event: InputEvent) => void;

/** A Mac's Cmd counts as Ctrl. */
export function modifiersOf(event: MouseEvent | KeyboardEvent): Modifiers {
  return { shift: event.shiftKey, control: event.ctrlKey || event.metaKey, alt: event.altKey };
}
