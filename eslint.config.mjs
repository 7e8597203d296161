import js from '@eslint/js';
import globals from 'globals';

const dashboard = 'src/app/web/ui/**/*.js';

export default [
  { ignores: ['build*/', '.cache/'] },
  js.configs.recommended,
  { rules: { eqeqeq: 'error', 'prefer-const': 'error', 'no-var': 'error', 'no-eval': 'error' } },
  { ignores: [dashboard], languageOptions: { globals: globals.node } },
  {
    files: [dashboard],
    languageOptions: { globals: { ...globals.browser, Chart: 'readonly' } },
    rules: {
      'no-restricted-syntax': [
        'error',
        {
          selector:
            'Identifier[name=/^(innerHTML|outerHTML|insertAdjacentHTML|dangerouslySetInnerHTML)$/]',
          message: 'Text must stay text: build elements with dom.js.',
        },
      ],
    },
  },
];
