import { render } from "preact";
import { App } from "./app.js";
import "../ui/base.css";
import "./styles/page.css";
import "./styles/status.css";
import "./styles/run.css";
import "./styles/graph.css";
import "./styles/content.css";

render(<App />, document.body);
