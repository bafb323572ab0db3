// What a page in a notebook, the widget around it and `warpwalk cell-relay` send each other. Bytes are always base64, since
// Colab's widget manager does not carry binary buffers as Jupyter's does.

export type Order =
  | { do: "start" | "tell"; job: number; kind: number; bytes: string }
  | { do: "bundle" | "stop"; job: number }
  | { do: "write"; name: string; bytes: string; appends: boolean }
  | { do: "leave" };

/** The kernel sends nothing unasked, so a page keeps asking about the jobs that it `awaits`. */
export interface Question {
  orders: Order[];
  awaits: number[];
}

export interface Answer {
  /** For each job, the next bytes of its stream of replies. */
  news?: { job: number; bytes: string; isLast: boolean }[];
  error?: string;
}

/** The widget gives this to the page once that has loaded, together with a port for all that follows. */
export interface Welcome {
  isOnLightPage: boolean;
  /** Where to open, as a WindowJob's JSON, if not on the cell's own run. */
  place?: string;
}

/** What the page shows. */
export interface Shown {
  place: string;
  /** The editor's text, if the user has changed it. */
  editedCode?: string;
  hasRunAgain: boolean;
}

export type FromPage = { question: Question } | { shown: Shown };
