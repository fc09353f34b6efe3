import type { Statement } from '../../syntax/statements.js';
import type { TokenStream } from '../token-stream.js';

export const parseIcebergStatement: (tokens: TokenStream) => Statement | undefined = () => undefined;
