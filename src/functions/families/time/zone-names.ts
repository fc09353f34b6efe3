// The English names of time zones, such as PST and Pacific Standard Time.
import { fixedOffsetSeconds } from '../../../core/settings/values.js';
import { memoize } from '../memoize.js';
import { civilDate, SECONDS_PER_DAY } from './calendar.js';
import { namedZone, offsetAt, RECENT_YEAR, seasonsOf, standardOffset, zoneLabeller } from './zone-rules.js';

/** Intl abbreviates only American zones. Most others go by their initials; these do not. */
const ABBREVIATIONS = new Map(
  `Acre=ACT; Afghanistan=AFT; Alaska=AKST; Alaska Daylight=AKDT; Amazon=AMT; Amazon Summer=AMST; American Samoa=SST;
   Argentina=ART; Argentina Summer=ARST; Armenia=AMT; Azerbaijan=AZT; Azores=AZOT; Azores Summer=AZOST; Bangladesh=BDT;
   Bhutan=BTT; Bolivia=BOT; Brasilia=BRT; Brasilia Summer=BRST; Brunei=BNT; Brunei Darussalam=BNT; Cape Verde=CVT;
   Central European=CET; Central Indonesia=WITA; Chamorro=ChST; Chatham=CHAST; Chatham Daylight=CHADT; Chile=CLT;
   Chile Summer=CLST; Colombia=COT; Cook Islands=CKT; Coordinated Universal=UTC; Easter Island=EAST;
   Easter Island Summer=EASST; Eastern European=EET; Eastern Indonesia=WIT; Ecuador=ECT; Falkland Islands=FKT;
   Fernando de Noronha=FNT; Fiji=FJT; French Guiana=GFT; Georgia=GET; Guyana=GYT; Hawaii-Aleutian=HST;
   Hawaii-Aleutian Daylight=HDT; Hong Kong=HKT; Indochina=ICT; Iran=IRST; Iran Daylight=IRDT; Irkutsk=IRKT;
   Krasnoyarsk=KRAT; Kyrgyzstan=KGT; Magadan=MAGT; Malaysia=MYT; Maldives=MVT; Mauritius=MUT; Mexican Pacific=MST;
   Moscow=MSK; Moscow Summer=MSD; Myanmar=MMT; Nepal=NPT; New Caledonia=NCT; Omsk=OMST; Pakistan=PKT;
   Papua New Guinea=PGT; Paraguay=PYT; Paraguay Summer=PYST; Peru=PET; Réunion=RET; Samara=SAMT; Samoa=WSST;
   Seychelles=SCT; Singapore=SGT; Solomon Islands=SBT; Suriname=SRT; Tahiti=TAHT; Taipei=CST; Taiwan=CST; Tajikistan=TJT;
   Tonga=TOT; Turkmenistan=TMT; Türkiye=TRT; Ulaanbaatar=ULAT; Uruguay=UYT; Uzbekistan=UZT; Vanuatu=VUT; Venezuela=VET;
   Vladivostok=VLAT; Western European=WET; Western Indonesia=WIB; Yakutsk=YAKT; Yekaterinburg=YEKT; Yukon=MST`
    .split(/;\s+/)
    .map((entry) => [entry.replace(/=.*/, ''), entry.replace(/.*=/, '')]),
);

const abbreviate = memoize((full: string) =>
  /^GMT/.test(full) ? full : (ABBREVIATIONS.get(full.replace(/( Standard)? Time$/, '')) ?? full.replace(/[^A-Z]/g, '')),
);

const labellerOf = memoize((zone: string) => zoneLabeller(zone, 'long'));

/** Today's names for standard time and, if the zone still has it, for daylight saving time. */
const seasonNames = memoize((zone: string) =>
  seasonsOf(zone, RECENT_YEAR).map((instant) => ({ full: labellerOf(zone)(instant), offset: offsetAt(zone, instant) })),
);

/** As in Java, the past goes by today's names. */
export function zoneName(zone: string, instant: number, form: 'short' | 'full'): string {
  if (/[+-]\d\d:|^Z$/.test(zone)) return zone;
  if (zone === 'GMT') return form === 'short' ? zone : 'Greenwich Mean Time';
  const { year } = civilDate(Math.floor(instant / SECONDS_PER_DAY));
  const isDaylight = offsetAt(zone, instant) > standardOffset(zone, year);
  const [standard, daylight] = seasonNames(zone);
  const current = !isDaylight ? standard : daylight?.offset === standard?.offset ? undefined : daylight;
  const full = current?.full ?? labellerOf(zone)(instant);
  return form === 'short' ? abbreviate(full) : full;
}

/** The zones whose names can be read. Where two share an abbreviation, the first has it. */
const READABLE_ZONES = `UTC America/Los_Angeles America/Denver America/Chicago America/New_York America/Anchorage
  Pacific/Honolulu America/Halifax America/St_Johns America/Sao_Paulo Europe/London Europe/Lisbon Europe/Paris
  Europe/Bucharest Europe/Moscow Africa/Johannesburg Africa/Lagos Africa/Maputo Africa/Nairobi Asia/Dubai Asia/Karachi
  Asia/Kolkata Asia/Bangkok Asia/Jakarta Asia/Singapore Asia/Hong_Kong Asia/Shanghai Asia/Seoul Asia/Tokyo
  Australia/Perth Australia/Adelaide Australia/Sydney Pacific/Auckland`.split(/\s+/);

export interface ZoneMatch {
  readonly zone: string;
  /** The offset that the text stands for, unless it names a region. */
  readonly offset?: number;
  readonly length: number;
}

const readableNames = memoize((sessionZone: string) =>
  (fixedOffsetSeconds(sessionZone) === undefined ? [sessionZone, ...READABLE_ZONES] : READABLE_ZONES).flatMap((zone) =>
    seasonNames(zone).map(({ full, offset }) => ({
      zone,
      offset,
      full: full.toUpperCase(),
      short: abbreviate(full).toUpperCase(),
    })),
  ),
);

/** The zone that `text` starts with: an offset, a region, or a name in this form. */
export function zoneAtStart(text: string, form: 'id' | 'short' | 'full', sessionZone: string): ZoneMatch | undefined {
  const [whole, digits] = /^(?:UTC?|GMT)?([+-](?:0\d|1[0-8]):[0-5]\d)|^(?:UTC?|GMT|Z)(?![a-z])/i.exec(text) ?? [];
  if (whole !== undefined)
    return { zone: digits ?? 'UTC', offset: fixedOffsetSeconds(digits ?? 'UTC'), length: whole.length };
  const [word = ''] = /^[A-Za-z]+(?:\/[A-Za-z][\w+-]*)*/.exec(text) ?? [];
  if (form === 'id' || word.includes('/')) {
    const zone = namedZone(word);
    return zone === undefined ? undefined : { zone, length: word.length };
  }
  const start = text.slice(0, 60).toUpperCase();
  const found = readableNames(sessionZone).find(
    (names) => start.startsWith(names[form]) && names[form].length >= word.length,
  );
  return found && { zone: found.zone, offset: found.offset, length: found[form].length };
}
