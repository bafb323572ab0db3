/** Shows a message above the picture, or with none, takes it away. It is for what the window cannot say itself. */
export function showNotice(text: string): void {
  const notice = document.getElementById("notice") as HTMLElement;
  notice.textContent = text;
  notice.hidden = text === "";
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
