/** An entry of the browser's history. */
export interface Entry {
  /** The options after the #. */
  address: [string, string][];
  /** The whole place, as a WindowJob's JSON. Only an entry that this page wrote has it, and no link can. */
  place?: string;
}

/** Whatever keeps a page's place. */
export interface Places {
  current(): Entry;
  show(entry: Entry, chapter: string): void;
  /** Stores a change that `show` has held back. */
  flush(): void;
}

interface SavedState {
  hash: string;
  place: string;
  chapter: string;
}

/** Safari allows a hundred changes of the address in ten seconds. */
const millisecondsBetweenChanges = 250;

function savedState(): SavedState | undefined {
  const state: SavedState | null = history.state;
  return state?.hash === location.hash ? state : undefined;
}

export class AddressBar implements Places {
  #unwritten?: SavedState;
  #timer?: number;

  constructor(onNavigation: (entry: Entry) => void) {
    // `warpwalk serve` has turned its token into a cookie, and it must not get into a link that is shared.
    if (new URLSearchParams(location.search).has("token"))
      history.replaceState(history.state, "", location.pathname + location.hash);

    addEventListener("popstate", () => {
      this.#unwritten = undefined;
      onNavigation(this.current());
    });
  }

  current(): Entry {
    return { address: [...new URLSearchParams(location.hash.slice(1))], place: savedState()?.place };
  }

  /** A place in another chapter than the current entry's gets an entry of its own. */
  show({ address, place = "" }: Entry, chapter: string): void {
    const hash = new URL(`#${new URLSearchParams(address)}`, "http://localhost").hash;
    const state = { hash, place, chapter };
    const current = savedState();
    if (current === undefined) {
      this.#write("replaceState", state);
    } else if (current.chapter !== chapter) {
      this.flush();
      this.#write("pushState", state);
    } else {
      this.#unwritten = state;
      this.#timer ??= window.setTimeout(() => this.flush(), millisecondsBetweenChanges);
    }
  }

  flush(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    if (this.#unwritten) this.#write("replaceState", this.#unwritten);
  }

  #write(method: "pushState" | "replaceState", state: SavedState): void {
    this.#unwritten = undefined;
    try {
      history[method](state, "", state.hash);
    } catch {
      // A sandboxed frame may not change its address, and no page may give it megabytes. The rest works without.
    }
  }
}
