import { setImmediate } from 'node:timers/promises';
import { loadConfig } from '../../config/load';
import type { Context } from '../context';
import type { Backend } from './backend';

export async function openBackend({ configFile, environment, err }: Context): Promise<Backend> {
  if (environment === undefined) {
    // esbuild reads the config in a process of its own, so the code can load meanwhile.
    const [config, { localBackend }] = await Promise.all([
      loadConfig(configFile),
      setImmediate().then(() => import('./local')),
    ]);
    return localBackend(config);
  }
  const config = await loadConfig(configFile);
  process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED = 'true';
  return (await import('./deployed')).deployedBackend(config, environment, err);
}
