import type { ImageContent, TextContent } from '../messages.js';

export interface ToolResult {
  content: (TextContent | ImageContent)[];
  /** Stored, and given in events, but not shown to the model. */
  details?: unknown;
  isError?: boolean;
}

/** Pi's `AgentTool`, as far as a run reads it. */
export interface AgentTool<Params = Record<string, unknown>> {
  name: string;
  label?: string;
  description: string;
  /** JSON Schema, which TypeBox types are. */
  parameters: object;
  /** The tool changes nothing, so it needs no approval. */
  readOnly?: boolean;
  /** Mends the model's arguments before they are validated. */
  prepareArguments?(input: unknown): unknown;
  execute(
    toolCallId: string,
    params: Params,
    signal: AbortSignal,
    onUpdate: (partial: ToolResult) => void,
  ): ToolResult | Promise<ToolResult>;
}

export interface ApprovalRequest {
  toolName: string;
  toolCallId: string;
  /** What the tool would be given, after `before_tool_call`. */
  params: Record<string, unknown>;
  signal: AbortSignal;
}

type Approval = boolean | { approved: boolean; reason?: string };

/** Anything but a yes, a throw included, keeps the tool from running. */
export type ApproveTool = (request: ApprovalRequest) => Approval | Promise<Approval>;

const ALIASES = new Map([
  ['bash', 'exec'],
  ['apply-patch', 'apply_patch'],
]);

/** The name that OpenClaw's policies, hooks and callbacks know a tool by. */
export function normalizeToolName(name: string): string {
  const lower = name.trim().toLowerCase();
  return ALIASES.get(lower) ?? lower;
}
