// The shapes of the data that the viewer works on. Only the type checker reads this file.

// ---- What the server sends. These mirror the events in agent/events.py, with additions for display.

export type LogEvent =
  | UserMessageEvent
  | StartedEvent
  | RequestEvent
  | RetryEvent
  | ReplyEvent
  | ApprovalEvent
  | ToolStartedEvent
  | ToolResultEvent
  | SummaryEvent
  | ReviewEvent
  | StoppedEvent;

/** The event with this `type`, as in EventOf<"reply">. */
export type EventOf<Type> = Extract<LogEvent, { type: Type }>;

interface BaseEvent {
  /** Its position in the log, from 0. */
  seq: number;
  /** Seconds since 1970, on the server's clock. */
  at: number;
  /** Null for the main agent. For a specialist, the id of the call that started it. */
  scope: string | null;
}

interface UserMessageEvent extends BaseEvent {
  type: "user_message";
  text: string;
  edited: boolean;
  attachments: Attachment[];
  readings: { call: Call; result: EventOf<"tool_result"> }[];
}

interface StartedEvent extends BaseEvent {
  type: "started";
  model: string;
  limits: { context_tokens: number };
}

interface RequestEvent extends BaseEvent {
  type: "request";
  model: string;
  purpose: string;
  is_step: boolean;
  splice: Splice;
  /** The characters in each part of the body. */
  sizes: Record<string, number>;
}

interface RetryEvent extends BaseEvent {
  type: "retry";
  status: number | null;
  message: string;
  wait_s: number;
  raw: string;
  next_model: string | null;
}

interface ReplyEvent extends BaseEvent {
  type: "reply";
  model: string;
  purpose: string;
  text: string;
  thinking: string;
  finish: string;
  calls: Call[];
  usage: { input: number; output: number; thinking: number; cached: number };
  cost: number | null;
  first_token_s: number | null;
  /** The parsed text of a reply that also has calls. */
  nodes?: Markup[];
  answer?: Answer;
}

interface ApprovalEvent extends BaseEvent {
  type: "approval";
  call_id: string;
  granted: boolean;
  note: string;
}

interface ToolStartedEvent extends BaseEvent {
  type: "tool_started";
  call_id: string;
}

interface ToolResultEvent extends BaseEvent {
  type: "tool_result";
  call_id: string;
  status: string;
  output: unknown;
  /** What the model was told if the output was too long to send whole. */
  cut: string;
  edited: boolean;
  blocks: Block[];
  badge: { text: string; tone: string } | null;
}

interface SummaryEvent extends BaseEvent {
  type: "summary";
  text: string;
}

interface ReviewEvent extends BaseEvent {
  type: "review";
  marks: Mark[];
  images: PageImage[];
  feedback: string;
  summary: string;
  /** Replaces the answer of the reply before it. */
  answer?: Answer;
}

interface StoppedEvent extends BaseEvent {
  type: "stopped";
  reason: string;
  detail: string;
  raw: string;
  pending: PendingApproval[];
  /** The text of a reply that was cut short. `nodes` is the same text, parsed. */
  partial: string;
  nodes?: Markup[];
  /** Replaces the answer of the reply before it. */
  answer?: Answer;
}

/** How each field of a request's body changed. It was removed, cut back and extended, or replaced. */
export type Splice = Record<string, null | { keep: number; add: unknown } | { value: unknown }>;

export interface Call {
  id: string;
  name: string;
  arguments: Record<string, any>;
  edited: boolean;
}

export interface PendingApproval {
  call_id: string;
  why: string;
  preview: string;
}

export interface StoredFile {
  id: string;
  name: string;
  size: number | null;
}

export interface Attachment {
  file: StoredFile | null;
  name: string;
  kind: string;
  size: number;
  image: string | null;
  /** For a picture that went to the model, the placeholder that stands for it in a request's body. */
  mark?: string;
}

/** A part of a tool's result, as agent/results/ describes it. An image's `mark` is as in `Attachment`. */
export type Block = { title: string } & (
  | { type: "text"; text: string; quiet: boolean; warning: boolean }
  | { type: "fields"; fields: Record<string, unknown> }
  | {
      type: "table";
      columns: string[];
      rows: unknown[][];
      row_count: number | null;
      downloads: string[];
      name: string;
      query: string;
    }
  | { type: "links"; links: { link: string; title: string; snippet: string; source: string; date: string }[] }
  | { type: "formula"; latex: string }
  | {
      type: "image";
      image: string;
      dark: string | null;
      alt: string;
      name: string;
      for_model: boolean;
      mark?: string;
    }
  | { type: "file"; name: string; text: string | null }
);

/** The block with this `type`, as in BlockOf<"table">. */
export type BlockOf<Type> = Extract<Block, { type: Type }>;

/** Parsed Markdown: either text, or [tag, attributes, ...children]. */
export type Markup = string | [string, Record<string, any>, ...any[]];

export interface Answer {
  nodes: Markup[];
  /** What Copy gives: the text, with its sources as footnotes. */
  markdown: string;
  summary: string;
  coverage: string;
  /** The result's block that is shown with the answer. */
  table: { call_id: string; block: number } | null;
  marks: Mark[];
  pages: { title: string; link: string }[];
  maths: Calculation[];
}

interface Calculation {
  call_id: string;
  read_as: string;
  result: string;
  check: string;
  latex: string;
  edited: boolean;
  rests_on: string[];
}

/** What the review found about one claim in an answer. */
export interface Mark {
  text: string;
  kind: "figure" | "link" | "formula" | "quotation" | "page";
  verdict: "matched" | "derived" | "unsourced" | "near_miss" | "slip";
  label: string;
  /** The call whose result is the evidence, and the text or cell that was found in it. */
  call_id: string | null;
  found: string;
  cell: TableCell | null;
  edited: boolean;
  /** How a derived figure was calculated, and from what. */
  working: string;
  operands: Receipt[];
  /** The figures with no source that this one was calculated from. */
  rests_on: string[];
  /** It was read from a picture, where it may have been misread. */
  from_picture: boolean;
  place: Place | null;
  /** If the review holds a picture of the cited page: its key, and the areas to highlight on it. */
  image: string;
  boxes: Box[];
}

/** A mark or an operand: anything that has a source to open. */
export interface Receipt extends Pick<Mark, "text" | "verdict" | "label" | "call_id" | "place"> {
  image?: string;
  boxes?: Box[];
  /** Only in an export: its view among the `citedViews`, and what to highlight there. */
  drawn?: { view: number; boxes: Box[][]; spots: Spot[][] };
}

/** A cell or a sentence in a document, with the text around it. */
export interface Place {
  name: string;
  path: string;
  page: number | string | null;
  text: string;
  before: string;
  after: string;
}

/** One part of a document. agent/results/views.py explains it. */
export interface DocumentView {
  image: string | null;
  blocks: ViewBlock[];
  boxes: Box[][];
  spots: Spot[][];
  part: number;
  part_count: number;
  unit: string;
  title: string;
}

export interface ViewBlock {
  type: "heading" | "paragraph" | "table";
  text: string;
  level: number;
  rows: string[][];
  heading_rows: number;
  row_numbers: number[];
}

export interface Spot {
  block: number;
  start: number;
  end: number;
  row: number;
  column: number;
}

/** What the source pane is asked to show. */
export interface SourceRequest {
  name: string;
  /** Gives a part of the document. Null stands for the part that was cited. */
  load(part: number | null, pixels: number): Promise<DocumentView>;
  /** Whether `load` can give other parts and sharper pictures. In an export it cannot. */
  canLoadMore?: boolean;
  place?: Place;
  caption?: HTMLElement;
  buttons?: HTMLElement[];
  /** The element that gets the focus when the pane is closed. */
  opener?: HTMLElement;
}

export interface TableCell {
  row: number;
  column: number;
  heading: string;
}

/** An area of a page, in fractions of the page's width and height. */
export type Box = [left: number, top: number, right: number, bottom: number];

export interface PageImage {
  key: string;
  name: string;
  image: string;
}

/**
 * What a streaming reply has gained since the last update.
 * draft.js explains `settled`, `open` and `tail`.
 */
export interface DraftUpdate {
  scope: string | null;
  /** Whether the reply starts here, in place of any earlier draft. */
  fresh: boolean;
  status: string;
  text: string;
  thinking: string;
  settled?: Markup[];
  open?: Markup[];
  tail?: string;
}

// ---- What conversation-state.js works out from the events.

/** The time from a "started" event of the main agent to its "stopped" event. */
export interface Run {
  question: string;
  model: string;
  start: number;
  /** The time of its latest event. */
  end: number;
  spans: Span[];
  isOver: boolean;
  /** Missing while the run is in progress, and after a crash. */
  stopped?: StoppedEvent;
}

/** A stretch of time spent on a request or a call. */
export interface Span {
  run: Run;
  scope: string | null;
  record: RequestRecord | CallRecord;
  start: number;
  /** Missing while the work is in progress, and if it was cut off. */
  end?: number;
  /** For a call to a specialist, the time of that specialist's latest event within this span. */
  lastSpecialistEventAt?: number;
}

/** A request to the model, with the events that belong to it. */
export interface RequestRecord {
  event: RequestEvent;
  number: number;
  step: number;
  spans: Span[];
  retries: RetryEvent[];
  /** The request before it in the same scope. */
  previous?: RequestRecord;
  reply?: ReplyEvent;
}

/** A tool call, with the events that belong to it. */
export interface CallRecord {
  /** glassloop made the call, and not the model, to send a short attachment with the question. */
  isAttachment?: boolean;
  /** The call handed a task to a specialist, whose events have the call's id as their scope. */
  hasSpecialist?: boolean;
  call: Call;
  spans: Span[];
  preview?: string;
  pending?: PendingApproval;
  approval?: ApprovalEvent;
  result?: ToolResultEvent;
}

// ---- What the viewer gives to its views.

export interface ViewContext {
  state: import("./conversation-state.js").ConversationState;
  actions: Actions;
  /** Shows a place in the trace. */
  reveal(location: TraceLocation): void;
  /** Opens the source pane. A dialog that has its own trace has none. */
  showSource?(request: SourceRequest): void;
}

/** A call's card in the trace, and perhaps a text or a cell in its result. */
export interface TraceLocation {
  call_id: string | null;
  found?: string;
  cell?: TableCell | null;
}

/** What the reader may do. A button is shown only if its action is given. */
export interface Actions {
  stop?(): unknown;
  resume?(): Promise<unknown>;
  /** Resolves to whether the server accepted the decision. */
  decide?(callId: string, granted: boolean, note: string): Promise<unknown>;
  editArguments?(call: Call): unknown;
  editResult?(call: Call, oldText: string): unknown;
  editQuestion?(message: UserMessageEvent): unknown;
  retryStep?(request: RequestEvent): unknown;
  openSettings?(): unknown;
  loadSource?(callId: string, place: Place, part: number | null, pixels: number): Promise<DocumentView>;
  /** An export has these in place of `loadSource`. */
  citedViews?: DocumentView[];
  /** Downloads the file that a call's result offers. */
  download?(callId: string, format: string, fileName: string): unknown;
  /** Downloads an attachment as it was at that time, or reports that it is gone. */
  openFile?(file: StoredFile, attachedAt: number): unknown;
}
