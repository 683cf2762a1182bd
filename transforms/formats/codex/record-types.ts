// The types of record in Codex's schema that are skipped on purpose. The decoder reads the others that it has, and
// gives any type that is in neither place as `unknown`.

/** The `type` of a line. What it says is in its `payload`. */
// oxfmt-ignore
const SKIPPED_LINES = new Set<unknown>([
  // What a resumed thread is set up from.
  'world_state', 'retained_context', 'inter_agent_communication_metadata',
  // A classifier's verdict on a turn.
  'security_risk_score',
]);

// oxfmt-ignore
export const LINE_TYPES = new Set<unknown>([
  'session_meta', 'turn_context', 'response_item', 'event_msg', 'token_usage_record', 'compacted',
  'inter_agent_communication', 'realtime_item', ...SKIPPED_LINES,
]);

/** The first releases stored these items bare, with no line around them. */
export const BARE_ITEMS = new Set<unknown>(['reasoning', 'function_call', 'function_call_output', 'local_shell_call']);

/** The `type` of a `response_item`. */
// oxfmt-ignore
export const SKIPPED_ITEMS = new Set<unknown>([
  // Settings, and a commit to undo to.
  'additional_tools', 'configuration_update', 'ghost_snapshot',
  // Only a server can read these. The `compacted` line tells of the same compaction.
  'compaction', 'compaction_summary', 'compaction_trigger', 'context_compaction',
]);

/** The `type` of an `event_msg`. Most are stored by few releases or none, but a client may keep all that it is sent. */
// oxfmt-ignore
export const SKIPPED_EVENTS = new Set<unknown>([
  // They repeat an item or a line. So do the token counts in `raw_response_completed`.
  'agent_message', 'agent_reasoning', 'agent_reasoning_raw_content', 'context_compacted', 'entered_review_mode',
  'exited_review_mode', 'plan_update', 'raw_response_completed', 'raw_response_item', 'sub_agent_activity', 'turn_diff',
  // Settings and state. A goal's tokens are a sum of the thread's calls.
  'session_configured', 'thread_goal_updated', 'thread_queue_changed', 'thread_settings_applied', 'undo_completed',
  'undo_started',
  // The start or a piece of something whose end is read.
  'agent_message_content_delta', 'agent_reasoning_section_break', 'collab_agent_interaction_begin',
  'collab_agent_spawn_begin', 'collab_close_begin', 'collab_resume_begin', 'collab_waiting_begin',
  'dynamic_tool_call_request', 'exec_command_begin', 'exec_command_output_delta', 'image_generation_begin',
  'item_started', 'mcp_tool_call_begin', 'patch_apply_begin', 'patch_apply_updated', 'plan_delta',
  'reasoning_content_delta', 'reasoning_raw_content_delta', 'terminal_interaction', 'web_search_begin',
  // Questions about a call. A refusal shows in its output.
  'apply_patch_approval_request', 'elicitation_request', 'exec_approval_request', 'guardian_assessment',
  'request_permissions', 'request_user_input',
  // Notices for the screen. A `stream_error` is followed by another try.
  'auth_recovery_completed', 'auth_recovery_started', 'background_event', 'deprecation_notice', 'environment_connected',
  'environment_disconnected', 'guardian_warning', 'hook_completed', 'hook_started', 'mcp_startup_complete',
  'mcp_startup_update', 'model_reroute', 'model_verification', 'safety_buffering', 'shutdown_complete', 'stream_error',
  'turn_moderation_metadata', 'warning',
  // The connection of a spoken conversation.
  'realtime_conversation_closed', 'realtime_conversation_list_voices_response', 'realtime_conversation_realtime',
  'realtime_conversation_sdp', 'realtime_conversation_started',
]);

/** The `type` of the item in an `item_completed`. Each repeats an item or a line. */
// oxfmt-ignore
export const SKIPPED_TURN_ITEMS = new Set<unknown>([
  'AgentMessage', 'ContextCompaction', 'EnteredReviewMode', 'ExitedReviewMode', 'FunctionCallOutput', 'HookPrompt',
  'Plan', 'Reasoning', 'SubAgentActivity',
]);

/** The `type` of a `realtime_item` that holds no speech. */
export const SKIPPED_REALTIME = new Set<unknown>([
  'realtime_session_started',
  'realtime_session_closed',
  'bem_item_promoted',
]);
