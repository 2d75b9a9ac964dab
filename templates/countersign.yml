# Every setting is optional. Write "#channel" and "@group" in quotes, and people by their member ids.

# admins: [U012AB3CD]           # beside the workspace's own admins and owners
# stalledAfter: 24h             # a review older than this shows in /countersign stalled
# limits:
#   tokensPerDay: 50000000      # beyond it, runs that need a model wait for the next day

workflows:
  draft:
    enabled: true
    # command: /draft
    review:
      # channel: "#review"      # default: where the command was typed
      # approvers: ["@legal"]   # default: any full member
      selfApproval: false # true lets you approve your own drafts while you try it alone
    # publish:
    #   channel: "#news"        # default: where the command was typed
