// This module keeps the tasks' Go files out of Pawl's own module.
module bench

go 1.24
