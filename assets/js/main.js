// The entry point. Each module imported for its effect listens for its own elements, so the order
// of these lines does not matter.
import "./pages/groups.js";
import "./pages/inbox.js";
import "./pages/predict.js";
import "./pages/rare.js";
import "./pages/review/index.js";
import "./pages/timeline/index.js";
import "./pages/upload.js";
import "./saving/figures.js";
import "./saving/tables.js";
import "./shell/controls.js";
import "./shell/downloads.js";
import "./shell/jobs.js";
import { callbackEnded } from "./shell/router.js";

// Dash starts last, once the modules have given it their clientside callbacks.
new DashRenderer({ callback_resolved: callbackEnded });
