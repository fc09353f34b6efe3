/** How the locations of a data directory change when it is moved or copied. */
export interface Relocation {
  /**
   * The location in the directory's new place, in the same spelling (`file:`, `file://` or a bare path). Any other comes
   * back unchanged, and so does one that is moved already.
   */
  readonly move: (location: string) => string;
  /** Whether this (moved) location is below the data directory. */
  readonly isInside: (location: string) => boolean;
  /** Whether the file at this (moved) location may be rewritten: it is no file of an original that this is a copy of. */
  readonly owns: (location: string) => boolean;
}
