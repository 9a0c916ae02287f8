// Sends the chosen videos in slices, so that one of any size can be uploaded, and then has each reviewed with the
// options of the form round it.

import { refresh, toast } from "../page.js";
import { send } from "../server.js";

const SLICE_BYTES = 8 * 2 ** 20;

class VideoUpload extends HTMLElement {
  connectedCallback() {
    const input = this.querySelector("input");
    this.querySelector("button").onclick = () => this.cancel.abort();
    input.onchange = async () => {
      const files = input.form.reportValidity() ? [...input.files] : [];
      const options = new FormData(input.form);
      input.value = "";
      input.disabled = true;
      await this.upload(files, options).catch(({ message }) => toast(message));
      input.disabled = false;
    };
  }

  /** All but the last are held back, because a camera's several files may be one recording. */
  async upload(files, options) {
    const begun = [];
    const abandon = () => begun.map(({ url }) => fetch(url, { method: "DELETE", keepalive: true }).catch(() => {}));
    this.cancel = new AbortController();
    addEventListener("pagehide", abandon);
    try {
      for (const file of files) {
        begun.push(await send(`${this.dataset.url}?size=${file.size}`));
        await this.sendSlices(file, begun.at(-1).url);
        options.set("name", file.name);
        options.set("modified_s", Math.max(0, Math.floor(file.lastModified / 1000)));
        options.set("hold", begun.length < files.length ? "1" : "");
        await send(begun.at(-1).url, options);
        options.append("held", begun.at(-1).id);
      }
      await refresh();
    } catch (error) {
      abandon();
      throw error;
    } finally {
      this.querySelector(".work").hidden = true;
      removeEventListener("pagehide", abandon);
    }
  }

  async sendSlices(file, url) {
    const line = this.querySelector(".work");
    [line.hidden, line.firstElementChild.textContent] = [false, `Sending ${file.name}`];
    for (let at = 0; at < file.size; at += SLICE_BYTES) {
      line.querySelector("progress").value = at / file.size;
      await send(`${url}?offset=${at}`, file.slice(at, at + SLICE_BYTES), { method: "PUT" });
      if (this.cancel.signal.aborted) throw new Error("The upload is cancelled.");
    }
  }
}

customElements.define("video-upload", VideoUpload);
