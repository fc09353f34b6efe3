// The names by which statements and table properties point into a schema, such as `items.element.price`.
import type { NestedField, Schema } from './metadata.js';
import { nestedFields } from './schema.js';

export class FieldNames {
  private readonly names = new Map<number, string>();
  private readonly ids = new Map<string, number>();

  constructor({ fields }: Schema) {
    const shortNames: [string, number][] = [];
    const visit = ({ id, name, type }: NestedField, full: string, short: string, isWrapper: boolean) => {
      this.names.set(id, full + name);
      if (!this.ids.has((full + name).toLowerCase()) || full === '') this.ids.set((full + name).toLowerCase(), id);
      shortNames.push([(short + name).toLowerCase(), id]);
      const kind = typeof type === 'string' ? type : type.type;
      // As in Java, the fields of a struct that is an element or a map's value can go without that word.
      const prefix = isWrapper && kind === 'struct' ? short : `${short}${name}.`;
      for (const child of nestedFields(type))
        visit(child, `${full}${name}.`, prefix, kind !== 'struct' && child.name !== 'key');
    };
    for (const field of fields) visit(field, '', '', false);
    for (const [name, id] of shortNames) if (!this.ids.has(name)) this.ids.set(name, id);
  }

  /** In any letter case. */
  idOf(name: string): number | undefined {
    return this.ids.get(name.toLowerCase());
  }

  /** As the schema spells it. */
  nameOf(id: number): string | undefined {
    return this.names.get(id);
  }
}
