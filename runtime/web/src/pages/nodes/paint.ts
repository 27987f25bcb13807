import type { NodeSummary } from '../../api/types';
import { formatPercent } from '../../format';
import { shareOf } from '../../resources';
import { themeValue } from '../../state/theme';
import type { Grid } from './grid';
import { hostNames, shortened } from './labels';

/** Only a node with nothing left has the last colour. */
export const heatLevels = ['Unused', 'to 25%', 'to 50%', 'to 75%', 'Some free', 'Full'];

const levelOf = (share: number) => (share >= 1 ? 5 : Math.ceil(share * 4));
const narrowestLabelled = 72;

export function paint(canvas: HTMLCanvasElement, grid: Grid, nodes: NodeSummary[], resource: string): void {
  canvas.width = grid.width * devicePixelRatio;
  canvas.height = grid.height * devicePixelRatio;
  const context = canvas.getContext('2d');
  if (!context) return;
  context.scale(devicePixelRatio, devicePixelRatio);
  const fills = heatLevels.map((_, level) => themeValue(`heat-${level}`));
  const [text, onHot, outline] = [themeValue('text'), themeValue('surface'), themeValue('line-strong')];
  const [warning, font] = [themeValue('amber'), themeValue('font')];
  context.strokeStyle = outline;
  const names = hostNames(nodes.map(({ nodeID }) => nodeID));

  nodes.forEach((node, index) => {
    const { left, top, width, height } = grid.box(index);
    const share = shareOf(node.used, node.capacity, resource);
    const level = levelOf(share ?? 0);
    context.beginPath();
    context.fillStyle = fills[level] ?? '';
    if (share === undefined) context.roundRect(left + 0.5, top + 0.5, width - 1, height - 1, height / 12);
    else context.roundRect(left, top, width, height, height / 12);
    if (share === undefined) context.stroke();
    else context.fill();

    if (!node.schedulable) {
      const side = Math.min(16, height * 0.8);
      context.fillStyle = warning;
      context.fill(new Path2D(`M${left + width} ${top}v${side}l${-side} ${-side}z`));
    }
    if (width < narrowestLabelled) return;
    context.fillStyle = level >= 4 ? onHot : text;
    context.font = `11px ${font}`;
    const fits = (label: string) => context.measureText(label).width <= width - 18;
    context.fillText(shortened(names[index] ?? '', fits), left + 9, top + 20);
    context.font = `600 16px ${font}`;
    context.fillText(share === undefined ? '–' : formatPercent(share), left + 9, top + height - 13);
  });
}
