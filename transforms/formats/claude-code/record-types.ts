// The types of record that Claude Code writes, and what is done with each. One that is not here gives an `unknown` event.

export function isConversation(type: string | undefined): boolean {
  return type === 'assistant' || type === 'user' || type === 'attachment' || type === 'system';
}

/** Lines that are no part of the conversation. The decoder reads the first group, and passes over the others. */
// oxfmt-ignore
export const BOOKKEEPING = new Set<unknown>([
  'ai-title', 'api-request', 'cost-state', 'custom-title', 'host-row', 'progress', 'queue-operation',
  // They repeat the conversation, or say how it was sent.
  'api-request-blob', 'api-request-route', 'api-request-shape', 'call-started', 'content-replacement', 'last-prompt',
  'marble-origami-commit', 'marble-origami-reset', 'marble-origami-snapshot', 'task-summary', 'tools-used',
  // It often describes another file's session.
  'summary',
  // Backups of files, and who changed them.
  'attribution-snapshot', 'file-history-delta', 'file-history-snapshot', 'speculation-accept',
  // Labels and settings that a resumed session gets back.
  'agent-color', 'agent-name', 'agent-setting', 'atis-latch', 'curious-sprout', 'dev-mods', 'isolation-latch',
  'memory-mode', 'mode', 'permission-mode', 'relocated', 'tag', 'worktree-state',
  // Links to what is kept elsewhere. None of it is copied here.
  'artifact-autoreact-ledger', 'artifact-comment-monitor', 'bridge-session', 'continued-in', 'derived-from',
  'fork-context-ref', 'frame-link', 'observer-ref', 'pr-link',
  // Who may see the session, or go on with it.
  'data-flow-incomplete', 'data-flow-records', 'ended-by-model', 'history-suppression', 'hybrid-organization',
  'session-owner',
]);

/** The `subtype` of a `system` line. Those that the decoder does not read are `custom` events. */
// oxfmt-ignore
export const SYSTEM_TYPES = new Set<unknown>([
  'api_error', 'compact_boundary', 'local_command', 'model_fallback', 'turn_duration',
  // Another try follows, or else a reply that says how the turn ended. Each reply names its own model.
  'model_consent_fallback', 'model_refusal_fallback', 'model_refusal_no_fallback', 'permission_retry',
  // Figures about calls that have their own lines.
  'api_metrics', 'microcompact_boundary',
  // Notices for the screen.
  'agents_killed', 'away_summary', 'bridge_status', 'file_snapshot', 'informational', 'memory_saved', 'read_divider',
  'scheduled_task_fire', 'stop_hook_summary', 'thinking', 'voice_call_talk',
]);

/** The `type` of an attachment. Those that the decoder does not read are context for the model, and `custom` events. */
// oxfmt-ignore
export const ATTACHMENT_TYPES = new Set<unknown>([
  'model_call', 'prompt_snapshot', 'queued_command',
  // Files, and what an editor shows.
  'already_read_file', 'at_mention_reference', 'compact_file_reference', 'diagnostics', 'directory', 'edited_image_file',
  'edited_text_file', 'file', 'mcp_resource', 'opened_file_in_ide', 'pdf_reference', 'selected_lines_in_ide',
  // What hooks said. A call that one blocked has a failed result too.
  'async_hook_response', 'hook_additional_context', 'hook_blocking_error', 'hook_cancelled', 'hook_deferred_tool',
  'hook_error_during_execution', 'hook_non_blocking_error', 'hook_permission_decision', 'hook_stopped_continuation',
  'hook_success', 'hook_system_message',
  // Tools, skills, agents and memories on offer.
  'agent_listing_delta', 'agent_mention', 'command_permissions', 'current_session_memory', 'deferred_tools_delta',
  'deferred_tools_record', 'dynamic_skill', 'invoked_skills', 'mcp_instructions_delta', 'nested_memory',
  'relevant_memories', 'skill_discovery', 'skill_listing',
  // Modes and surroundings.
  'auto_mode', 'auto_mode_exit', 'companion_intro', 'context_sections', 'date', 'date_change', 'environment',
  'instructions', 'model', 'output_style', 'plan_file_reference', 'plan_mode', 'plan_mode_exit', 'plan_mode_reentry',
  'remote_session_change', 'session_context', 'session_cron_carry', 'ultrathink_effort',
  // Reminders, and the state of tasks and teams.
  'compaction_reminder', 'context_efficiency', 'critical_system_reminder', 'goal_status', 'max_turns_reached',
  'structured_output', 'task_reminder', 'task_status', 'team_context', 'teammate_mailbox', 'teammate_shutdown_batch',
  'todo_reminder', 'verify_plan_reminder',
  // Their counts are sums of calls that have their own lines.
  'budget_usd', 'output_token_usage', 'token_usage', 'total_tokens_reminder',
]);

/** The `type` of a block that is given as it was stored, as an `unknown` block, since no event has a form for it. */
// oxfmt-ignore
export const OPAQUE_BLOCKS = new Set<unknown>([
  'container_upload', 'document', 'search_result',
  // What these cost is in `usage.iterations`.
  'compaction', 'fallback',
  // Tools on offer, and calls that were cut short and never ran.
  'incomplete_mcp_tool_use', 'incomplete_server_tool_use', 'incomplete_tool_use', 'mcp_tool_listing', 'tool_reference',
]);
