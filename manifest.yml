display_information:
  name: Countersign
  description: AI workflows do the work, and people sign it off.
features:
  bot_user:
    display_name: Countersign
  app_home:
    home_tab_enabled: true
    messages_tab_enabled: true
    messages_tab_read_only_enabled: false
  slash_commands:
    - command: /draft
      description: Have a text written, reviewed and published
      usage_hint: topic [--style …] [--audience …] [--preview …] [--notes …] [--text …]
      should_escape: true
    - command: /refund
      description: Triage a customer's ticket, have a refund approved, and pay it once
      usage_hint: ticket
      should_escape: true
    - command: /research
      description: Have a research note on a company written and reviewed
      usage_hint: ticker [days]
      should_escape: true
    - command: /brief
      description: Have a topic looked up, written up and reviewed
      usage_hint: topic [tone]
      should_escape: true
    - command: /countersign
      description: See and mend Countersign's runs
      usage_hint: help
      should_escape: true
oauth_config:
  scopes:
    bot:
      - channels:history
      - channels:read
      - chat:write
      - commands
      - files:read
      - files:write
      - groups:history
      - groups:read
      - im:history
      - im:write
      - usergroups:read
      - users:read
settings:
  interactivity:
    is_enabled: true
  event_subscriptions:
    bot_events:
      - app_home_opened
      - channel_archive
      - channel_left
      - group_archive
      - group_left
      - message.channels
      - message.groups
      - message.im
  socket_mode_enabled: true
