// Sends the requests that start a run: a question, Continue, an approval or a fork.
/** @import { Page } from "./page.js" */
/** @import { Conversation } from "./types.js" */
import { fetchBlob, fetchJson, withQuery } from "./server.js";

export class RunStarter {
  #page;
  /** @type {AbortController | null} It is null unless a question is being sent. */
  #sending = null;

  /** @param {Page} page */
  constructor(page) {
    this.#page = page;
  }

  /** Asks what is in the question box. The text and its attachments stay there until the server has them. */
  async askTypedQuestion() {
    const { question: box, attachments } = this.#page;
    const question = box.text;
    if (!question.trim()) {
      box.focus();
      return;
    }
    await this.#sendOneAtATime(async (conversation) => {
      const fileIds = await attachments.waitForUploads();
      const wasSent = await this.#ask(conversation, question, fileIds);
      if (!wasSent) return;
      box.removeSentText(question);
      attachments.remove(fileIds);
    });
  }

  /** @param {string | null} sampleName One of the server's sample files, to attach. */
  async askExample(question, sampleName) {
    await this.#sendOneAtATime(async (conversation) => {
      const fileIds = [];
      if (sampleName) {
        const sample = await fetchBlob(withQuery("samples", { name: sampleName }));
        const stored = await this.#page.attachments.upload(new File([sample], sampleName));
        fileIds.push(stored.id);
      }
      await this.#ask(conversation, question, fileIds);
    });
  }

  /**
   * Posts a request that starts a run, with the user's settings, and follows the run's conversation.
   * @param {Conversation} conversation The one that the request acts on. It may no longer be open.
   * @param {AbortSignal} [signal]
   */
  async start(path, body, conversation, signal) {
    const page = this.#page;
    const openAtStart = page.conversation;
    const model = body.model ?? page.modelChoice.toRequest(conversation);
    const settings = page.settings.forRun(model || conversation.model || page.settings.automaticModel);
    const { id } = await fetchJson("POST", path, { ...settings, ...body, model }, signal).catch((error) => {
      // A common cause is that the page is behind, because another tab has asked or decided.
      page.follower.catchUp();
      throw error;
    });

    if (id === conversation.id) page.modelChoice.forgetPick(id); // The conversation has that model now.
    page.viewer.chatPane.isFollowing = true;
    if (id === page.conversation.id) page.follower.follow();
    else if (page.conversation === openAtStart)
      page.open(id); // A new chat, or a fork.
    else page.sidebar.refresh(); // The user has opened something else meanwhile, and stays there.
  }

  /** Gives up a question whose files are still being read. Its text stays in the box. */
  stopSending() {
    this.#sending?.abort();
  }

  /**
   * While a question is being sent, a second press of Enter would send it again, so it is ignored.
   * @param {(conversation: Conversation) => Promise<void>} send
   */
  async #sendOneAtATime(send) {
    if (this.#sending) return;
    const sending = new AbortController();
    this.#sending = sending;
    document.body.classList.add("gl-starting");
    const sendUnlessStopped = () =>
      send(this.#page.conversation).catch((error) => {
        if (!sending.signal.aborted) throw error;
        this.#page.sidebar.refresh(); // The run may have started just before Stop was pressed.
      });
    await this.#page.messages.reportErrors(sendUnlessStopped, "run");
    this.#sending = null;
    document.body.classList.remove("gl-starting", "gl-sending-files");
  }

  /**
   * Returns false, and sends nothing, if the user left the conversation while its files were uploading.
   * @param {Conversation} conversation
   */
  async #ask(conversation, question, fileIds) {
    if (conversation !== this.#page.conversation) return false;
    document.body.classList.toggle("gl-sending-files", fileIds.length > 0);
    const body = { question, attachments: fileIds, conversation: conversation.id };
    await this.start("ask", body, conversation, this.#sending?.signal);
    return true;
  }
}
