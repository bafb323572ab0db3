// The same script runs the page and each of its workers.
import { messageOf, showNotice } from "./notice.ts";
import { startPage } from "./page.ts";
import { serveJobs } from "./worker.ts";

if (typeof document === "undefined") {
  serveJobs();
} else {
  startPage(document.currentScript as HTMLScriptElement).catch((error: unknown) => {
    const isTooOld = error instanceof WebAssembly.CompileError;
    showNotice(`warpwalk could not start. ${isTooOld ? "It needs a browser from 2023 or later." : messageOf(error)}`);
  });
}
