import { render } from "preact";
import { App } from "./chat/app.js";
import "../../ui/base.css";
import "./styles/blocks.css";
import "./styles/chat.css";
import "./styles/messages.css";

render(<App />, document.body);
