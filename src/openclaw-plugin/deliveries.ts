// What tools have sent to people, or left for OpenClaw to send, under the names of an attempt's result.
import * as host from 'openclaw/plugin-sdk/agent-harness-runtime';
import { asObject, asText, defined, isObject, type JsonObject } from '../../transforms/json-fields.js';
import { wasDelivered } from '../runtime/replies/messaging.js';
import type { AttemptParams } from './attempt-params.js';

const TEXT_KEYS = ['content', 'message', 'text', 'body'];
const MEDIA_KEYS = ['media', 'mediaUrl', 'mediaUrls', 'path', 'filePath', 'fileUrl', 'url'];

export interface EndedCall {
  toolName: string;
  args: JsonObject;
  /** As the tool returned it: what middleware makes of a result is no proof of a delivery. */
  result: JsonObject;
  isError: boolean;
}

export class Deliveries {
  readonly fields = {
    didSendViaMessagingTool: false,
    didDeliverSourceReplyViaMessageTool: false,
    sourceReplyDelivered: undefined as true | undefined,
    sourceReplyDeliveryState: undefined as 'delivered' | undefined,
    messagingToolSentTexts: [] as string[],
    messagingToolSentMediaUrls: [] as string[],
    messagingToolSentTargets: [] as JsonObject[],
    messagingToolSourceReplyPayloads: [] as JsonObject[],
    toolMediaUrls: [] as string[],
    toolAudioAsVoice: false,
    toolTrustedLocalMedia: false,
  };
  readonly #params: AttemptParams;

  constructor(params: AttemptParams) {
    this.#params = params;
  }

  /** Returns whether the call sent the turn's final reply to the chat that it came from. */
  addSend(call: EndedCall): boolean {
    const { toolName, args, result, isError } = call;
    const details = asObject(result.details) ?? {};
    const delivery = asObject(details.messageDelivery);
    if (!host.isMessagingTool(toolName)) return false;
    if (!(delivery ? wasDelivered(isError, details, false) : host.isDeliveredMessagingToolResult({ ...call }))) {
      return false;
    }
    const { fields } = this;
    const { sourceReplyDeliveryMode } = this.#params;
    const isToSource = host.isDeliveredMessageToolOnlySourceReplyResult({ ...call, sourceReplyDeliveryMode });
    const sourceReplyFinal = isToSource ? args.final !== false : undefined;
    fields.didDeliverSourceReplyViaMessageTool ||= isToSource;
    if (delivery?.sourceReplyDelivered === true) fields.sourceReplyDelivered = true;
    if (sourceReplyFinal) fields.sourceReplyDeliveryState = 'delivered';

    const isSend = host.isMessagingToolSendAction(toolName, args);
    const text = isSend ? TEXT_KEYS.map((key) => asText(args[key])).find(Boolean) : undefined;
    const mediaUrls = isSend ? mediaOf(args) : [];
    const target = this.#targetOf(call);
    const payload = isSend && host.extractMessagingToolSourceReplyPayload(result);
    fields.didSendViaMessagingTool ||= isSend || target !== undefined;
    if (text !== undefined) fields.messagingToolSentTexts.push(text);
    fields.messagingToolSentMediaUrls.push(...mediaUrls);
    if (target) fields.messagingToolSentTargets.push(defined({ ...target, text, mediaUrls, sourceReplyFinal }));
    if (payload) fields.messagingToolSourceReplyPayloads.push(defined({ ...payload, sourceReplyFinal }));
    return sourceReplyFinal === true;
  }

  /** Only OpenClaw's own tools may attach a local file. */
  addMedia({ toolName, result, isError }: EndedCall, coreToolNames: Set<string>): void {
    const media = isError ? undefined : host.extractToolResultMediaArtifact(result);
    const urls = media ? host.filterToolResultMediaUrls(toolName, media.mediaUrls, result, coreToolNames) : [];
    if (urls.length === 0) return;
    this.fields.toolMediaUrls.push(...urls);
    this.fields.toolAudioAsVoice ||= media?.audioAsVoice === true;
    this.fields.toolTrustedLocalMedia ||= media?.trustedLocalMedia === true;
  }

  #targetOf({ toolName, args, result }: EndedCall): JsonObject | undefined {
    const params = this.#params;
    const channel = args.provider ?? args.channel ?? params.messageChannel;
    const route = { ...params, currentThreadId: params.currentThreadTs };
    const asked = host.extractMessagingToolSend(toolName, { ...args, channel }, route);
    return asked && host.extractMessagingToolSendResult(asked, result);
  }
}

function mediaOf(args: JsonObject): string[] {
  const holders = [args, args.attachments].flat().filter(isObject);
  const values = holders.flatMap((holder) => MEDIA_KEYS.flatMap((key) => holder[key]));
  return [...new Set(values.flatMap((value) => asText(value) ?? []))];
}
