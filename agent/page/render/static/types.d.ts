// What present.py and drafts.py send, and what a page gives the viewer. Only the type checker reads this.

/** Text, or [tag, attributes, ...children]: see markup.py. */
export type Markup = string | [string, Record<string, any>, ...any[]];

/** See description.py. A picture that went to the model has the `mark` that stands for it in a body. */
export type Block = { title: string } & (
  | { type: "text"; text: string; quiet: boolean }
  | { type: "fields"; fields: Record<string, unknown> }
  | { type: "table"; columns: string[]; rows: unknown[][]; row_count: number | null; downloads: string[] }
  | { type: "links"; links: Record<"link" | "title" | "snippet" | "source" | "date", string>[] }
  | { type: "formula"; latex: string }
  | { type: "image"; image: string; dark: string | null; alt: string; for_model: boolean; mark?: string }
  | { type: "file"; name: string; text: string | null }
);
export type BlockOf<Type> = Extract<Block, { type: Type }>;

/** See verdicts.py. */
export interface Mark {
  text: string;
  kind: "figure" | "link" | "formula" | "quotation" | "page";
  verdict: "matched" | "derived" | "unsourced" | "near_miss" | "slip";
  call_id: string | null;
  found: string;
  edited: boolean;
  label: string;
  working: string;
  operands: Pick<Mark, "text" | "verdict" | "label" | "call_id">[];
  rests_on: string[];
  cell: { row: number; column: number; heading: string } | null;
  image: string;
  boxes: [number, number, number, number][];
}

/** Somewhere in the trace: a call's card, and perhaps a text or a cell in its result. */
export type Place = Pick<Mark, "call_id"> & Partial<Pick<Mark, "found" | "cell">>;

export interface Answer {
  nodes: Markup[];
  summary: string;
  marks: Mark[];
  pages: { title: string; link: string }[];
  maths: (Record<"call_id" | "read_as" | "result" | "check" | "latex", string> &
    Pick<Mark, "edited" | "rests_on">)[];
}

export interface Call {
  id: string;
  name: string;
  arguments: Record<string, any>;
  edited: boolean;
}

export interface Attachment {
  name: string;
  kind: string;
  size: number;
  image: string | null;
  mark?: string;
}

export type Pending = Record<"call_id" | "why" | "preview", string>;
export type Usage = Record<"input" | "output" | "thinking" | "cached", number>;

/** See events.py. `answer` on a review or a stop replaces that of the reply before it. */
export type LogEvent = { seq: number; at: number; scope: string | null } & (
  | { type: "user_message"; text: string; edited: boolean; attachments: Attachment[] }
  | { type: "started"; model: string; limits: { context_tokens: number } }
  | {
      type: "request";
      model: string;
      purpose: string;
      is_step: boolean;
      splice: object;
      sizes: Record<string, number>;
    }
  | {
      type: "retry";
      status: number | null;
      message: string;
      wait_s: number;
      raw: string;
      next_model: string | null;
    }
  | ({
      type: "reply";
      calls: Call[];
      usage: Usage;
      cost: number | null;
      first_token_s: number | null;
    } & ReplyWords)
  | { type: "approval"; call_id: string; granted: boolean; note: string }
  | { type: "tool_started"; call_id: string }
  | ({
      type: "tool_result";
      call_id: string;
      status: string;
      output: unknown;
      cut: string;
      edited: boolean;
    } & Shown)
  | { type: "summary"; text: string }
  | { type: "review"; marks: Mark[]; images: PageImage[]; feedback: string; summary: string; answer?: Answer }
  | ({ type: "stopped"; pending: Pending[]; nodes?: Markup[]; answer?: Answer } & StopWords)
);
type ReplyWords = Record<"text" | "thinking" | "finish" | "model" | "purpose", string> & {
  nodes?: Markup[];
  answer?: Answer;
};
type StopWords = Record<"reason" | "detail" | "raw" | "partial", string>;
type Shown = { blocks: Block[]; badge: { text: string; tone: string } | null };
export type PageImage = Record<"key" | "name" | "image", string>;
export type EventOf<Type> = Extract<LogEvent, { type: Type }>;

export interface Run {
  question: string;
  model: string;
  start: number;
  end: number; // so far
  spans: Span[];
  isOver: boolean;
  ending?: EventOf<"stopped">;
}

/** A stretch of work on a request or a call. One that never ended has no `to`. */
export interface Span {
  run: Run;
  scope: string | null;
  record: RequestRecord | CallRecord;
  from: number;
  to?: number;
}

export interface RequestRecord {
  event: EventOf<"request">;
  number: number;
  step: number;
  spans: Span[];
  retries: EventOf<"retry">[];
  previous?: RequestRecord;
  reply?: EventOf<"reply">;
  body?: Record<string, any>;
}

export interface CallRecord {
  call: Call;
  spans: Span[];
  preview?: string;
  pending?: Pending;
  approval?: EventOf<"approval">;
  result?: EventOf<"tool_result">;
}

/** What a reply that is streaming has gained since the last update. */
export interface DraftNews {
  scope: string | null;
  fresh: boolean;
  status: string;
  text: string;
  thinking: string;
  settled?: Markup[];
  open?: Markup[];
  tail?: string;
}

/** What the reader may do. A button is offered only if its action is given. */
export interface Actions {
  stop?(): unknown;
  resume?(): Promise<unknown>;
  decide?(callId: string, granted: boolean, note: string): Promise<unknown>;
  editCall?(change: "arguments" | "result", call: Call, old: string): unknown;
  editQuestion?(message: EventOf<"user_message">): unknown;
  retryStep?(request: EventOf<"request">): unknown;
  openSettings?(): unknown;
  download?(callId: string, format: string, name: string): unknown;
  downloadFile?(name: string): unknown;
}

/** What every view of one conversation is given. */
export interface Scene {
  story: import("./story.js").Story;
  actions: Actions;
  reveal(place: Place): void;
}
