// One process, which must end by itself: a seat that is closed leaves no timer or connection behind.

import "./playing.js";
import "./faults.js";
import "./lessons.js";
