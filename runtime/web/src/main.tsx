import { render } from 'preact';
import { App } from './app';
import { keepScrollPositions } from './state/scroll';

keepScrollPositions();
render(<App />, document.body);
