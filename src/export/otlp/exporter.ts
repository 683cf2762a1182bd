// OpenTelemetry's exporter, which encodes, compresses, sends and retries. The build bundles its packages into this
// module, so no other may import them, and this one imports only types of ours.
import { SpanKind, SpanStatusCode, TraceFlags } from '@opentelemetry/api';
import { millisToHrTime, type ExportResult } from '@opentelemetry/core';
import { OTLPExporterError } from '@opentelemetry/otlp-exporter-base';
import { convertLegacyHttpOptions, createOtlpHttpExportDelegate } from '@opentelemetry/otlp-exporter-base/node-http';
import {
  JsonTraceSerializer,
  ProtobufTraceSerializer,
  TraceExporterMetricsHelper,
  type IExportTraceServiceResponse,
} from '@opentelemetry/otlp-transformer';
import { detectResources, envDetector, resourceFromAttributes, type Resource } from '@opentelemetry/resources';
import type { Destination } from './destination.js';
import type { Attributes, Span } from './span.js';

type ReadableSpan = Parameters<typeof ProtobufTraceSerializer.serializeRequest>[0][number];

const ENCODINGS = {
  'http/protobuf': { serializer: ProtobufTraceSerializer, type: 'application/x-protobuf' },
  'http/json': { serializer: JsonTraceSerializer, type: 'application/json' },
};

/** What came of one request, after its retries. */
export type Answer =
  | { type: 'accepted' }
  | { type: 'partial'; rejected: number; message: string }
  | { type: 'refused'; status: number; message: string }
  | { type: 'undelivered'; error: Error | undefined };

export interface Exporter {
  /** One request at a time. */
  send(spans: Span[]): Promise<Answer>;
}

/** Put together as `OTLPTraceExporter` is, since that class only logs a partial success. */
export function createExporter({ url, protocol, headers }: Destination, version: string): Exporter {
  const { serializer, type } = ENCODINGS[protocol];
  let response: IExportTraceServiceResponse | undefined;
  const delegate = createOtlpHttpExportDelegate<ReadableSpan[], IExportTraceServiceResponse>(
    convertLegacyHttpOptions({ url: url.href, headers }, 'TRACES', 'v1/traces', { 'Content-Type': type }),
    { ...serializer, deserializeResponse: (bytes) => (response = serializer.deserializeResponse(bytes)) },
    'otlp_http_span_exporter',
    TraceExporterMetricsHelper,
    undefined,
  );
  const scope = { name: 'clawparse', version };
  const fromVariables = detectResources({ detectors: [envDetector] });
  const resources = new WeakMap<Attributes, Resource>();

  function resourceOf({ resource }: Span): Resource {
    if (!resources.has(resource)) resources.set(resource, resourceFromAttributes(resource).merge(fromVariables));
    return resources.get(resource)!;
  }

  return {
    async send(spans) {
      response = undefined;
      const readable = spans.map((span) => toReadable(span, resourceOf(span), scope));
      const { error } = await new Promise<ExportResult>((resolve) => delegate.export(readable, resolve));
      return error ? failureOf(error) : successOf(response);
    },
  };
}

function successOf(response: IExportTraceServiceResponse | undefined): Answer {
  const { rejectedSpans, errorMessage = '' } = response?.partialSuccess ?? {};
  // JSON has a 64-bit count as text.
  const rejected = Number(rejectedSpans);
  return rejected > 0 ? { type: 'partial', rejected, message: errorMessage } : { type: 'accepted' };
}

function failureOf(error: Error): Answer {
  if (!(error instanceof OTLPExporterError)) return { type: 'undelivered', error };
  if (error.code === undefined) return { type: 'undelivered', error: undefined };
  return { type: 'refused', status: error.code, message: error.data || error.message };
}

function toReadable(span: Span, resource: Resource, scope: ReadableSpan['instrumentationScope']): ReadableSpan {
  const { traceId, spanId, parentId, start, end, error } = span;
  const context = { traceId, spanId, traceFlags: TraceFlags.SAMPLED };
  return {
    name: span.name,
    kind: span.kind === 'client' ? SpanKind.CLIENT : SpanKind.INTERNAL,
    spanContext: () => context,
    parentSpanContext: parentId === undefined ? undefined : { ...context, spanId: parentId },
    startTime: millisToHrTime(start),
    endTime: millisToHrTime(end),
    duration: millisToHrTime(end - start),
    status: error ? { code: SpanStatusCode.ERROR, message: error.message } : { code: SpanStatusCode.UNSET },
    attributes: Object.fromEntries(Object.entries(span.attributes).filter(([, value]) => value !== undefined)),
    links: [],
    events: [],
    ended: true,
    resource,
    instrumentationScope: scope,
    droppedAttributesCount: 0,
    droppedEventsCount: 0,
    droppedLinksCount: 0,
  };
}
