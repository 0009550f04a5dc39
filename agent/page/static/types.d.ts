// The shapes of the live page's data. Only the type checker reads this file.

/** What the server tells the page about itself when the page loads. */
export interface ServerConfig {
  /** The model that "Automatic" stands for, without and with a Gemini key from the visitor. */
  model: string;
  modelWithKey: string;
  models: string[];
  embedded: string;
  /** `hasKey` says that the server's environment has a key for the vendor. */
  vendors: Record<string, { displayName: string; models: string[]; hasKey: boolean }>;
  system: string;
  review: boolean;
  tools: string[];
  /** The tools that start switched off for a small local model. */
  notForSmall: string[];
  public: boolean;
  keepDays: number | null;
  onSpace: boolean;
  /** The most conversations that one listing returns. */
  maxListedConversations: number;
  tableEndings: string[];
  /** The upload limits, in bytes. */
  maxUploadBytes: { table: number; other: number; log: number };
}

/** The open conversation. `id` and `shared` come from the address, and the rest from the first update. */
export interface Conversation {
  /** Null for a new chat, and for a conversation that someone shared. */
  id: string | null;
  /** The token of the link, for a conversation that someone shared. */
  shared: string | null;
  header?: { parent: { id: string; seq: number } | null };
  /** The model that it last ran with. */
  model?: string | null;
  /** The name that the user gave it, if any. */
  name?: string;
  parentExists?: boolean;
  /** For a conversation that someone shared: whether its link hides their private data. */
  hidesPrivateData?: boolean;
}
