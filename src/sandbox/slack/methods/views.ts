import { z } from "zod";
import { checkView } from "../block-kit.js";
import { ApiError } from "../errors.js";
import { hasHomeTab } from "../manifest.js";
import { viewOnWire } from "../views.js";
import { type Method, method } from "./method.js";

const shown = z.object({ view: z.unknown(), hash: z.string().optional() });

export const viewMethods: Record<string, Method> = {
  "views.open": method({ tier: 4, args: shown.extend({ trigger_id: z.string() }) }, ({ views, triggers }, args) => {
    const modal = checkView(args.view, "modal");
    const user = triggers.redeem(args.trigger_id);
    views.closeModals(user);
    return { view: viewOnWire(views.add(user, modal)) };
  }),

  "views.update": method({ tier: 4, args: shown.extend({ view_id: z.string() }) }, ({ views }, args) => {
    const definition = checkView(args.view, views.get(args.view_id)?.type ?? "modal");
    return { view: viewOnWire(views.update(args.view_id, definition, args.hash)) };
  }),

  "views.publish": method({ tier: 4, args: shown.extend({ user_id: z.string() }) }, (world, args) => {
    const { views, manifest, workspace } = world;
    if (!hasHomeTab(manifest)) throw new ApiError("not_enabled");
    if (!workspace.users.get(args.user_id)) throw new ApiError("user_not_found");
    const home = checkView(args.view, "home");
    const previous = views.home(args.user_id);
    return { view: viewOnWire(previous ? views.update(previous.id, home, args.hash) : views.add(args.user_id, home)) };
  }),
};
