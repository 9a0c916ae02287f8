import { $ } from "../dom.js";
import { attempt, post } from "../net.js";

$("#switch").addEventListener("click", async () => {
  if (await attempt(post("/phones", { open: $("#switch").dataset.open === "true" }))) location.reload();
});
