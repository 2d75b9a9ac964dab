import { z } from "zod";
import { ApiError } from "../errors.js";
import { TEAM } from "../identity.js";
import { type Method, method, pageOf, paging } from "./method.js";

export const peopleMethods: Record<string, Method> = {
  "users.info": method({ tier: 4, scope: "users:read", args: z.object({ user: z.string() }) }, (world, args) => {
    const user = world.workspace.users.get(args.user);
    if (!user) throw new ApiError("user_not_found");
    return { user: { ...user, profile: { real_name: user.real_name, display_name: user.name } } };
  }),

  "users.list": method({ tier: 2, scope: "users:read", args: paging(100) }, ({ workspace }, args) => {
    const { items, response_metadata } = pageOf(
      workspace.users.all().filter(({ team_id }) => team_id === TEAM.id),
      ({ id }) => id,
      args,
    );
    return { members: items, response_metadata };
  }),

  "usergroups.list": method(
    { tier: 2, scope: "usergroups:read", args: z.object({ include_users: z.boolean().optional() }) },
    (world, args) => ({
      usergroups: world.workspace.groups.all().map(({ id, handle, users }) => ({
        id,
        handle,
        name: handle,
        team_id: TEAM.id,
        date_delete: 0,
        ...(args.include_users && { users }),
      })),
    }),
  ),

  "usergroups.users.list": method(
    { tier: 2, scope: "usergroups:read", args: z.object({ usergroup: z.string() }) },
    (world, args) => {
      const group = world.workspace.groups.get(args.usergroup);
      if (!group) throw new ApiError("no_such_subteam");
      return { users: group.users };
    },
  ),
};
