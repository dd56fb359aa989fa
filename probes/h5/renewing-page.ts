/** The script of the page that `reload --hard` passes through, which no service worker controls any longer. */
import { onOwnOrigin, type Renewal, renewAll } from './renew.ts'

const { paths, backTo }: Renewal = JSON.parse(decodeURIComponent(location.hash.slice(1)))
void renewAll(paths).then(() => location.replace(onOwnOrigin(backTo)))
