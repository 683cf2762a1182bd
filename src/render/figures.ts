// Numbers as people read them.

/** Such as `1,204`. Written out because `Intl` is slow to start. */
export function formatCount(count: number): string {
  return String(Math.round(count)).replace(/\B(?=(?:\d{3})+$)/g, ',');
}

/** Such as `3 calls`. */
export function plural(count: number, noun: string): string {
  return `${formatCount(count)} ${noun}${count === 1 ? '' : 's'}`;
}

/** Such as `950`, `12.4k` or `1.2M`. */
export function formatCompact(count: number): string {
  let value = count;
  for (const unit of ['', 'k', 'M', 'B']) {
    if (value < 999.5) return `${value.toFixed(unit === '' || value >= 99.95 ? 0 : 1)}${unit}`;
    value /= 1000;
  }
  return `${value.toFixed(1)}T`;
}

export function formatBytes(bytes: number): string {
  return formatCompact(bytes).replace(/([kMBT]?)$/, (unit) => ` ${unit === 'B' ? 'G' : unit}B`);
}

export function formatDollars(dollars: number): string {
  if (dollars > 0 && dollars < 0.000_05) return '<$0.0001';
  const [whole, cents] = dollars.toFixed(dollars > 0 && dollars < 1 ? 4 : 2).split('.');
  return `$${formatCount(Number(whole))}.${cents}`;
}

/** Such as `42%`. Only none is 0%, and only all is 100%. */
export function formatShare(share: number): string {
  if (share > 0 && share < 0.01) return '<1%';
  return `${share < 1 ? Math.min(99, Math.round(share * 100)) : 100}%`;
}

/** The size of a change as a share of what was before, which can pass 100%. */
export function formatGrowth(ratio: number): string {
  return ratio < 1 ? formatShare(ratio) : `${formatCount(ratio * 100)}%`;
}

export function formatDuration(ms: number): string {
  if (ms < 1000) return `${Math.round(ms)} ms`;
  if (ms < 60_000) return `${(ms / 1000).toFixed(1)} s`;
  const minutes = Math.floor(ms / 60_000);
  if (minutes < 60) return `${minutes} min ${Math.floor(ms / 1000) % 60} s`;
  const hours = Math.floor(minutes / 60);
  return hours < 48 ? `${hours} h ${minutes % 60} min` : `${Math.floor(hours / 24)} days`;
}

/** A share that an app gave in percent, which can be past 100. */
export function formatPercent(percent: number): string {
  return percent > 100 ? `${Math.round(percent)}%` : formatShare(percent / 100);
}

/** Such as `45m`, `2h10m` or `3d4h`, where there is little room. */
export function formatSpan(ms: number): string {
  const minutes = Math.round(ms / 60_000);
  if (minutes < 60) return minutes < 1 ? '<1m' : `${minutes}m`;
  const hours = Math.floor(minutes / 60);
  return hours < 24 ? `${hours}h${minutes % 60}m` : `${Math.floor(hours / 24)}d${hours % 24}h`;
}
