// The messages of a transcript, as Pi stores them. These types are our own, so that no peer is needed to compile.

export type TextContent = { type: 'text'; text: string };

/** `data` is base64. */
export type ImageContent = { type: 'image'; data: string; mimeType: string };

export type ThinkingContent = { type: 'thinking'; thinking: string; thinkingSignature?: string; redacted?: boolean };

export type ToolCall = { type: 'toolCall'; id: string; name: string; arguments: Record<string, unknown> };

export type UserMessage = { role: 'user'; content: (TextContent | ImageContent)[]; timestamp: number };

export type AssistantMessage = {
  role: 'assistant';
  content: (TextContent | ThinkingContent | ToolCall)[];
  provider: string;
  model: string;
  stopReason: string;
  errorMessage?: string;
  timestamp: number;
};

export type ToolResultMessage = {
  role: 'toolResult';
  toolCallId: string;
  toolName: string;
  content: (TextContent | ImageContent)[];
  details?: unknown;
  isError: boolean;
  timestamp: number;
};

export type AgentMessage = UserMessage | AssistantMessage | ToolResultMessage;

export function userMessage(text: string, images: ImageContent[] = []): UserMessage {
  const content = text.trim() === '' ? images : [{ type: 'text' as const, text }, ...images];
  return { role: 'user', content, timestamp: Date.now() };
}

export function toolCallsOf(message: AgentMessage): ToolCall[] {
  return message.role === 'assistant' ? message.content.filter((block) => block.type === 'toolCall') : [];
}

/** Such a reply stays in the transcript, but its calls are not run and no model is shown it. */
export function isUnfinished({ stopReason }: { stopReason?: unknown }): boolean {
  return stopReason === 'error' || stopReason === 'aborted';
}
