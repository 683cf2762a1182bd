// Where traces go. The exporter reads the other OTEL_EXPORTER_OTLP_* variables itself, but it would take a missing or
// mistyped endpoint for localhost.
const TRACES_PATH = '/v1/traces';
const PROTOCOLS = ['http/protobuf', 'http/json'] as const;

export interface DestinationOptions {
  /** The collector's base URL, to which `/v1/traces` is added. By default, from the OTEL_EXPORTER_OTLP_* variables. */
  endpoint?: string | undefined;
  /** Added to those of OTEL_EXPORTER_OTLP_HEADERS. */
  headers?: Record<string, string> | undefined;
}

export interface Destination {
  url: URL;
  protocol: (typeof PROTOCOLS)[number];
  headers: Record<string, string> | undefined;
}

export function destinationOf({ endpoint, headers }: DestinationOptions): Destination {
  return { url: urlOf(endpoint), protocol: protocolOf(), headers };
}

function urlOf(endpoint: string | undefined): URL {
  const whole = endpoint === undefined ? variable('TRACES_ENDPOINT') : undefined;
  const given = endpoint ?? whole ?? variable('ENDPOINT');
  if (given === undefined) {
    throw new RangeError(
      'Where to? Give an endpoint, such as --endpoint http://localhost:4318, or set OTEL_EXPORTER_OTLP_ENDPOINT.',
    );
  }
  if (!/^https?:\/\//i.test(given) || !URL.canParse(given))
    throw new RangeError(`The endpoint "${given}" is no HTTP URL. Give one such as http://localhost:4318.`);
  const url = new URL(given);
  const base = url.pathname.replace(/\/+$/, '');
  if (whole === undefined) url.pathname = base.endsWith(TRACES_PATH) ? base : base + TRACES_PATH;
  return url;
}

function protocolOf(): Destination['protocol'] {
  const given = variable('TRACES_PROTOCOL') ?? variable('PROTOCOL') ?? PROTOCOLS[0];
  const protocol = PROTOCOLS.find((known) => known === given);
  if (protocol) return protocol;
  const port = given === 'grpc' ? ", and give the collector's HTTP port, which is usually 4318" : '';
  throw new RangeError(
    `Cannot send by "${given}". Set OTEL_EXPORTER_OTLP_TRACES_PROTOCOL to ${PROTOCOLS.join(' or ')}${port}.`,
  );
}

/** An empty one counts as unset, as the specification says. */
function variable(name: string): string | undefined {
  return process.env[`OTEL_EXPORTER_OTLP_${name}`]?.trim() || undefined;
}
