//! Inputs sent between two ggrs peers, over channels.

use std::sync::mpsc::{Receiver, Sender, channel};

use ggrs::{
    Config, GgrsRequest, InputStatus, Message, NonBlockingSocket, P2PSession, PlayerType,
    PredictRepeatLast, SessionBuilder,
};
use glam::vec2;
use guards::intruder::Input;

struct Netplay;

impl Config for Netplay {
    type Input = Input;
    type InputPredictor = PredictRepeatLast;
    type State = ();
    type Address = ();
}

struct Wire(Sender<Message>, Receiver<Message>);

impl NonBlockingSocket<()> for Wire {
    fn send_to(&mut self, message: &Message, (): &()) {
        self.0.send(message.clone()).unwrap();
    }

    fn receive_all_messages(&mut self) -> Vec<((), Message)> {
        self.1.try_iter().map(|message| ((), message)).collect()
    }
}

fn peer(local: &[usize], wire: Wire) -> P2PSession<Netplay> {
    let mut builder = SessionBuilder::new().with_num_players(3).unwrap();
    for player in 0..3 {
        let kind = if local.contains(&player) { PlayerType::Local } else { PlayerType::Remote(()) };
        builder = builder.add_player(kind, player).unwrap();
    }
    builder.start_p2p_session(wire).unwrap()
}

/// Sends these inputs for the local players, and returns what is known of everyone's.
fn advance(peer: &mut P2PSession<Netplay>, inputs: &[Input; 3]) -> Vec<(Input, InputStatus)> {
    for player in peer.local_player_handles() {
        peer.add_local_input(player, inputs[player]).unwrap();
    }
    let mut latest = Vec::new();
    for request in peer.advance_frame().unwrap() {
        match request {
            GgrsRequest::SaveGameState { cell, frame } => cell.save(frame, Some(()), None),
            GgrsRequest::LoadGameState { .. } => {}
            GgrsRequest::AdvanceFrame { inputs } => latest = inputs,
        }
    }
    latest
}

#[test]
fn two_players_at_one_peer_arrive_intact_when_only_one_throws() {
    let ((to_guest, from_host), (to_host, from_guest)) = (channel(), channel());
    let mut host = peer(&[0, 1], Wire(to_guest, from_guest));
    let mut guest = peer(&[2], Wire(to_host, from_host));
    for _ in 0..20 {
        host.poll_remote_clients();
        guest.poll_remote_clients();
    }
    let runs = Input { heading: vec2(1.0, -1.0), strike: true, ..Input::default() };
    let throws = Input { throw: Some(vec2(3.0, 4.0)), sneak: true, ..Input::default() };
    for inputs in [[runs, throws, runs], [throws, runs, runs], [throws, throws, throws]] {
        advance(&mut host, &inputs);
        assert_eq!(
            advance(&mut guest, &inputs),
            inputs.map(|input| (input, InputStatus::Confirmed))
        );
    }
}
