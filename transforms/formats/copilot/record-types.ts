// The types of record that Copilot CLI stores, as its published schema lists them.

/** Those that the decoder has a case for. */
// oxfmt-ignore
export const READ = new Set<unknown>([
  'session.start', 'session.resume', 'session.shutdown', 'session.info', 'session.error', 'session.model_change',
  'session.usage_record', 'session.compaction_complete', 'session.import_legacy', 'session.task_complete',
  'session.truncation', 'session.context_cleared', 'session.handoff', 'session.mode_changed', 'user.message',
  'system.notification', 'assistant.turn_start', 'assistant.reasoning', 'assistant.message', 'tool.user_requested',
  'tool.execution_start', 'tool.execution_complete', 'subagent.started', 'abort', 'session.context_changed',
]);

// oxfmt-ignore
export const PASSED_OVER = new Set<unknown>([
  // These repeat what other records hold, token counts included.
  'assistant.turn_end', 'session.compaction_start', 'session.usage_checkpoint', 'session.completion_receipt',
  'subagent.completed', 'subagent.failed', 'hook.start', 'hook.end', 'external_tool.requested',
  'external_tool.completed', 'human_response.recorded', 'model.turn_started', 'model.turn_ended',
  'model.model_call_started', 'model.model_call_success', 'model.model_call_failure', 'model.message', 'model.response',
  'model.messages_snapshot', 'assistant.fusion_phase_completed', 'assistant.fusion_phase_failed',
  'session.fusion_change_checkpoint', 'session.fusion_commit_started', 'session.fusion_completed',
  'session.fusion_handoff', 'session.fusion_resolved', 'session.fusion_route_failed',
  // Instructions, and the bytes of attachments.
  'system.message', 'skill.invoked', 'skill.invoked_ref', 'skill.context_delivered', 'skill.context_delivered_ref',
  'session.mode_notice_delivered', 'session.binary_asset',
  // Permissions. A call that was refused has a failed result.
  'permission.requested', 'permission.completed', 'permission.assentDetected', 'permission.carriedForward',
  'permission.contextualAuthorization', 'permission.messageAuthorization', 'permission.messageAuthorizationDegraded',
  'permission.messageAuthorizationRead', 'session.permission_recovery', 'session.permissions_changed',
  // Settings, and the state of the interface.
  'session.auto_mode_resolved', 'session.autopilot_objective_changed', 'session.canvas.recorded',
  'session.canvas.removed', 'session.model_deselected', 'session.plan_changed',
  'session.remote_steerable_changed', 'session.request_body_compression_disabled', 'session.schedule_cancelled',
  'session.schedule_created', 'session.schedule_rearmed', 'session.session_limits_changed', 'session.warning',
  'session.workspace_file_changed', 'subagent.configured', 'subagent.deselected', 'subagent.selected',
  'tool_search.activated', 'mcp.oauth_recovery_completed',
]);
