declare module 'seek-bzip' {
  interface Source {
    readByte(): number;
    read(into: Buffer, offset: number, length: number): number;
    eof(): boolean;
  }
  const bzip: { decode(source: Source, sink: { writeByte(byte: number): void }, multistream: boolean): void };
  export default bzip;
}
