#!/usr/bin/env node
import { readFileSync } from 'node:fs';
import Module from 'node:module';
import path from 'node:path';
import { Script } from 'node:vm';

// The built command. It runs the bundle of `main.ts` from the build's bytecode, as compiling is a sixth of a small run.

/** Set by the build. Bytecode suits only the Node that made it. */
declare const BUILT_WITH: string;

const filename = path.join(__dirname, 'commands.js');
const script = new Script(Module.wrap(readFileSync(filename, 'utf8')), {
  filename,
  cachedData: BUILT_WITH === `${process.version} ${process.arch}` ? readFileSync(`${filename}.bytecode`) : undefined,
});
Reflect.apply(script.runInThisContext() as () => void, undefined, [exports, require, module, filename, __dirname]);
