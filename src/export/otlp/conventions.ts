// Turns, model calls and tool calls as OpenTelemetry's GenAI conventions describe them. What those have no name for
// begins with `clawparse.`.
import { roundDollars } from '../../../transforms/rules/usage.js';
import type { Turn } from '../../reports/turns/turn-details.js';
import { spendOf, unknownCalls } from '../../reports/usage/usage.js';
import { TOOL_COLUMNS, TOOL_OUTCOMES } from '../../scan/tables/columns.js';
import type { SelectedCall, SelectedSession, SelectedToolCall } from '../tables/selection.js';
import type { Attributes, Span } from './span.js';

export type Description = Pick<Span, 'name' | 'kind' | 'error' | 'attributes'>;

/** Where the conventions' name for a provider is not the apps'. */
const PROVIDERS = new Map([
  ['amazon-bedrock', 'aws.bedrock'],
  ['azure', 'azure.ai.openai'],
  ['azure-openai-responses', 'azure.ai.openai'],
  ['google', 'gcp.gemini'],
  ['google-gemini-cli', 'gcp.gemini'],
  ['google-vertex', 'gcp.vertex_ai'],
  ['mistral', 'mistral_ai'],
  ['openai-codex', 'openai'],
  ['xai', 'x_ai'],
]);

export function describeResource({ stored, machine }: SelectedSession): Attributes {
  return { 'service.name': stored.label.app ?? 'clawparse', 'host.name': machine };
}

/** It has no usage, which a backend would add to that of its calls. */
export function describeTurn(session: SelectedSession, turn: Turn | undefined, isHeartbeat: boolean): Description {
  const { id, kind, channel, cwd, parentId } = session.stored.label;
  const hasFailed = turn?.outcome === 'error';
  return {
    name: nameOf('invoke_agent', agentOf(session)),
    kind: 'internal',
    error: hasFailed ? {} : undefined,
    attributes: {
      'gen_ai.operation.name': 'invoke_agent',
      ...sessionAttributes(session),
      // Some backends group traces only by this.
      'session.id': id,
      'error.type': hasFailed ? '_OTHER' : undefined,
      'clawparse.turn.number': turn?.number,
      'clawparse.turn.outcome': turn?.outcome,
      'clawparse.session.kind': isHeartbeat ? 'heartbeat' : kind,
      'clawparse.session.parent_id': parentId,
      'clawparse.channel': channel,
      'clawparse.project': cwd,
    },
  };
}

/** Spend that is no call, such as a sum for a whole turn, has usage but no operation. */
export function describeCall({ session, call, model, figures }: SelectedCall, id: string): Description {
  const isReply = figures.calls + figures.unmeteredCalls > 0;
  return {
    name: nameOf(isReply ? 'chat' : 'usage', model.model),
    kind: isReply ? 'client' : 'internal',
    error: undefined,
    attributes: {
      'gen_ai.operation.name': isReply ? 'chat' : undefined,
      ...sessionAttributes(session),
      'gen_ai.provider.name': model.provider && (PROVIDERS.get(model.provider) ?? model.provider),
      'gen_ai.request.model': model.model,
      'gen_ai.response.model': model.responseModel ?? model.model,
      ...(figures.unmeteredCalls === 0 && {
        'gen_ai.usage.input_tokens': call.input + call.cacheRead + call.cacheWrite,
        'gen_ai.usage.output_tokens': call.output,
        'gen_ai.usage.cache_read.input_tokens': call.cacheRead,
        'gen_ai.usage.cache_write.input_tokens': call.cacheWrite,
        // Its earlier name, for the backends that know no other.
        'gen_ai.usage.cache_creation.input_tokens': call.cacheWrite,
      }),
      'gen_ai.usage.cost': isPriced(figures) ? roundDollars(spendOf(figures)) : undefined,
      'clawparse.cost.estimated': figures.estimatedCalls ? true : undefined,
      'clawparse.call.id': id,
      'vcs.ref.head.name': model.gitBranch,
    },
  };
}

export function describeToolCall({ session, tool, cells }: SelectedToolCall, id: string): Description {
  const outcome = cells[TOOL_COLUMNS.outcome];
  const hasFailed = outcome === TOOL_OUTCOMES.failed;
  return {
    name: nameOf('execute_tool', tool),
    kind: 'internal',
    error: hasFailed ? {} : undefined,
    attributes: {
      'gen_ai.operation.name': 'execute_tool',
      ...sessionAttributes(session),
      'gen_ai.tool.name': tool,
      'gen_ai.tool.call.id': id,
      'error.type': hasFailed ? 'tool_error' : undefined,
      'clawparse.tool.unanswered': outcome === TOOL_OUTCOMES.unanswered || undefined,
    },
  };
}

function isPriced(figures: SelectedCall['figures']): boolean {
  return spendOf(figures) > 0 || unknownCalls(figures) + figures.unmeteredCalls === 0;
}

function sessionAttributes(session: SelectedSession): Attributes {
  return { 'gen_ai.conversation.id': session.stored.label.id, 'gen_ai.agent.name': agentOf(session) };
}

function agentOf({ stored: { label } }: SelectedSession): string | undefined {
  return label.agent ?? label.app;
}

function nameOf(operation: string, subject: string | undefined): string {
  return subject ? `${operation} ${subject}` : operation;
}
