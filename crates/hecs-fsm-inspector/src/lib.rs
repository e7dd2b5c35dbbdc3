//! A macroquad overlay for hecs-fsm.
