// The part of Chart.js that we use. The build puts the library itself beside this file.
declare global {
  class Chart {
    constructor(canvas: HTMLCanvasElement, config: { type: string; data: object; options: object });
    static defaults: { font: { family: string } };
    data: object;
    options: object;
    update(): void;
    destroy(): void;
  }
}
export {};
