// The part of Preact 8 that we use. The build puts the library itself beside this file.
export interface VNode {
  nodeName: string;
}
export function h(tag: string, attributes?: object, ...children: (VNode | string)[]): VNode;
export function render(node: VNode, parent: Element, replaced?: Element): Element;
