import { layOut } from "./layout.js";

// A large graph takes seconds, during which the page must go on answering.
addEventListener("message", ({ data }) => postMessage(layOut(data)));
