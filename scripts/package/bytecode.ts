import Module from 'node:module';
import { setFlagsFromString } from 'node:v8';
import { Script } from 'node:vm';

/** V8's bytecode for every function of a CommonJS module, as `cli/launcher.ts` loads it. Stack traces show `filename`. */
export function bytecodeOf(source: string, filename: string): Buffer {
  setFlagsFromString('--no-lazy');
  const script = new Script(Module.wrap(source), { filename });
  // V8 takes bytecode only under the flags that it was saved with.
  setFlagsFromString('--lazy');
  return script.createCachedData();
}
