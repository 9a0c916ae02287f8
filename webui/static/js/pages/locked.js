import { askForCode } from "../net.js";

if (await askForCode()) location.reload();
